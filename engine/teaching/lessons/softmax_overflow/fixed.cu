#include <math.h>

__global__ void softmax(const float *scores, float *shares, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x;
    float score = t < n ? scores[t] : -INFINITY;
    cells[t] = score;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) cells[t] = fmaxf(cells[t], cells[t + stride]);
        __syncthreads();
    }
    float power = expf(score - cells[0]);  // at most 1
    __syncthreads();                       // all have read the maximum
    cells[t] = power;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t < n) shares[t] = power / cells[0];
}

// One block, with a thread for each score.
void launch(const float *scores, float *shares, int n, int threads) {
    softmax<<<1, threads, threads * sizeof(float)>>>(scores, shares, n);
}

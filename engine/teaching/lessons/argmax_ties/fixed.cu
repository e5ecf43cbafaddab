#include <math.h>

__global__ void argmax(const float *values, int *result, int n) {
    __shared__ float peaks[1024];
    __shared__ int places[1024];
    int t = threadIdx.x;
    peaks[t] = t < n ? values[t] : -INFINITY;
    places[t] = t;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            float mine = peaks[t], theirs = peaks[t + stride];
            bool earlier = places[t + stride] < places[t];
            if (theirs > mine || (theirs == mine && earlier)) places[t] = places[t + stride];
            peaks[t] = fmaxf(mine, theirs);
        }
        __syncthreads();
    }
    if (t == 0) *result = places[0];
}

// One block, with a thread for each value.
void launch(const float *values, int *result, int n, int threads) {
    argmax<<<1, threads>>>(values, result, n);
}

#include <cuda_fp16.h>

__global__ void running_sum(const __half *values, float *total, int n) {
    extern __shared__ float cells[];  // the values are halves, and their total is not
    int t = threadIdx.x;
    if (t < n) cells[t] = __half2float(values[t]);
    __syncthreads();
    if (t == 0) {
        for (int i = 1; i < n; i++) cells[0] += cells[i];
        *total = cells[0];
    }
}

// One block, with a thread for each value.
void launch(const __half *values, float *total, int n, int threads) {
    running_sum<<<1, threads, threads * sizeof(float)>>>(values, total, n);
}

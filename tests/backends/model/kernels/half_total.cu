// expect: overflow 6 | n=1000 block=32 grid=1 data=arange
#include <cuda_fp16.h>
__global__ void k(const half* x, float* out, int n) {
    half total = 0;
    for (int i = threadIdx.x; i < n; i += 32) total += x[i];
    for (int d = 16; d; d /= 2) total += __shfl_down_sync(~0u, total, d);
    if (threadIdx.x == 0) *out = total;
}

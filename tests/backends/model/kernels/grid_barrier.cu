// expect: none | n=256 block=64 grid=4 result=inplace
#include <cooperative_groups.h>
__global__ void k(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int d = n / 2; d > 0; d /= 2) {
        if (i < d) x[i] += x[i + d];
        cooperative_groups::this_grid().sync();
    }
}

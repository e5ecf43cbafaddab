#include <float.h>
__global__ void find_max(const float* x, float* best, int N) {
    int gid = blockDim.x * blockIdx.x + threadIdx.x;
    float m = FLT_MIN;   // smallest float
    if (gid < N) m = x[gid];
    for (int off = 16; off; off /= 2) {
        float o = __shfl_down_sync(~0u, m, off);
        m = o > m ? o : m;
    }
    if ((threadIdx.x & 31) == 0 && m > *best) *best = m;
}

// expect: bad-shuffle 5 | n=16 block=32 grid=1
__global__ void k(const float* x, float* out, int n) {
    float v = threadIdx.x < n ? x[threadIdx.x] : 0;
    if (threadIdx.x < 16)
        for (int d = 8; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    __syncthreads();
    if (threadIdx.x == 0) *out = v;
}

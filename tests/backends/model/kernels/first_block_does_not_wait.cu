// expect: race-global 7 | n=256 block=32 grid=8
__device__ unsigned done;
__device__ float part[8];
__global__ void k(const float* x, float* out, int n) {
    float v = x[blockIdx.x * 32 + threadIdx.x];
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x == 0) part[blockIdx.x] = v;
    __threadfence();
    if (threadIdx.x == 0 && atomicAdd(&done, 1) < 8 && blockIdx.x == 0)
        for (int b = 0; b < 8; ++b) *out += part[b];
}

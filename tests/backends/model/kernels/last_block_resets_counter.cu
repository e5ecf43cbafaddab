// expect: none | n=256 block=32 grid=8
__device__ unsigned done;
__device__ float part[8];
__global__ void k(const float* x, float* out, int n) {
    float v = x[blockIdx.x * 32 + threadIdx.x];
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x > 0) return;
    part[blockIdx.x] = v;
    __threadfence();
    if (atomicAdd(&done, 1) < 7) return;
    for (int b = 0; b < 8; ++b) *out += part[b];
    done = 0;
}

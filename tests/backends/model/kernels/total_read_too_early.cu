// expect: race-global 6 | n=128 block=32 grid=4
__device__ float total;
__global__ void k(const float* x, float* out, int n) {
    float v = x[blockIdx.x * 32 + threadIdx.x];
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x == 0) atomicAdd(&total, v);
    if (threadIdx.x == 0 && blockIdx.x == 3) *out = total;
}

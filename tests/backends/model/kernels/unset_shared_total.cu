// expect: uninit-read 4 | n=64 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    __shared__ float total;
    atomicAdd(&total, x[threadIdx.x]);
    __syncthreads();
    if (threadIdx.x == 0) *out = total;
}

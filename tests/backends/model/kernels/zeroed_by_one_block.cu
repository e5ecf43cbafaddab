// expect: race-global 4 | n=256 block=64 grid=4
__global__ void k(const float* x, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) *out = 0;
    __syncthreads();
    atomicAdd(out, x[i]);
}

// expect: narrowing 4 | n=32 block=32 grid=1 dtype=float64 data=uniform
__global__ void k(const double* x, double* out, int n) {
    __shared__ float s[32];
    s[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0)
        for (int j = 0; j < 32; ++j) *out += s[j];
}

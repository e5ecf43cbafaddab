// expect: barrier-divergence 7 | n=50 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    __shared__ float s[64];
    int t = threadIdx.x;
    if (t < n) {
        s[t] = x[t];
        __syncthreads();
    }
    if (t >= n) return;
    atomicAdd(out, s[n - 1 - t]);
}

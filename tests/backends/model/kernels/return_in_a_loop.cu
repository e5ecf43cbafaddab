// expect: none | n=64 block=64 grid=1
__device__ void wait() { __syncthreads(); }
__global__ void k(const float* x, float* out) {
    __shared__ float s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    for (int d = 32; d; d /= 2) {
        wait();
        if (t >= d) { return; }
        s[t] += s[t + d];
    }
    *out = s[0];
}

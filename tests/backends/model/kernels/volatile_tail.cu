// expect: race-shared 8 | n=64 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    __shared__ volatile float s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    __syncthreads();
    if (t < 32)
        for (int d = 32; d > 0; d /= 2) s[t] = s[t] + s[t + d];
    if (t == 0) *out = s[0];
}

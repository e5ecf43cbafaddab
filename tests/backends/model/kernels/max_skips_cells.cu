// expect: wrong-result | n=128 block=128 grid=1 op=max data=ones
__global__ void k(const float* x, float* out, int n) {
    __shared__ float s[128];
    int t = threadIdx.x;
    s[t] = x[t];
    __syncthreads();
    for (int d = 32; d > 0; d /= 2) {
        if (t < d) s[t] = fmaxf(s[t], s[t + d]);
        __syncthreads();
    }
    if (t == 0) out[0] = s[0];
}

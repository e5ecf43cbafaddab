// expect: none | n=500 block=128 grid=4 op=max data=negative result=partials
__global__ void k(const float* x, float* out, int n) {
    __shared__ float s[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    s[t] = i < n ? x[i] : -3.0e38f;
    __syncthreads();
    for (int d = 64; d > 0; d /= 2) {
        if (t < d && s[t + d] > s[t]) s[t] = s[t + d];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

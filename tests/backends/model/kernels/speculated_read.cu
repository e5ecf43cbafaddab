// expect: none | n=512 block=128 grid=1
__global__ void k(const float* x, float* out, int n) {
    __shared__ float s[128];
    int t = threadIdx.x;
    float total = 0;
    for (int start = 0; start < n; start += 128) {
        s[t] = x[start + t];
        __syncthreads();
        for (int d = 64; d > 0; d /= 2) {
            if (t < d) s[t] += s[t + d];
            __syncthreads();
        }
        if (t == 0) total += s[0];
    }
    if (t == 0) *out = total;
}

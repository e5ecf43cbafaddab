// expect: narrowing 6 | n=64 block=64 grid=1 dtype=int32
__global__ void k(const int* x, int* out, int n) {
    __shared__ unsigned char s[64];
    int t = threadIdx.x;
    s[t] = x[t];
    for (int d = 32; d > 0; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
    if (t == 0) *out = s[0];
}

// expect: wrong-result | n=64 block=64 grid=1 op=argmax data=ones
__global__ void k(const float* x, int* out) {
    __shared__ int best[64];
    int t = threadIdx.x;
    best[t] = t;
    for (int d = 32; d > 1; d /= 2) {
        __syncthreads();
        if (t < d && x[best[t + d]] > x[best[t]]) best[t] = best[t + d];
    }
    if (t == 0) *out = best[0];
}

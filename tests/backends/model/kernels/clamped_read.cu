// expect: none | n=50 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    __shared__ float s[64];
    int t = threadIdx.x;
    if (t < n) s[t] = x[t];
    const float mine = s[min(t, n - 1)];
    asm volatile("" : : "f"(mine));
    if (t < n) atomicAdd(out, mine);
}

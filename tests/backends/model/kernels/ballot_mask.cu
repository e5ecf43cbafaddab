// expect: none | n=45 block=64 grid=1 dtype=int64 data=negative
__global__ void k(const long long* x, long long* out, int n) {
    int t = threadIdx.x;
    unsigned mask = __ballot_sync(~0u, t < n);
    if (t >= n) return;
    long long v = x[t];
    for (int d = 16; d > 0; d /= 2) {
        long long other = __shfl_down_sync(mask, v, d);
        if (t + d < n) v += other;
    }
    if (t % 32 == 0) atomicAdd((unsigned long long*)out, (unsigned long long)v);
}

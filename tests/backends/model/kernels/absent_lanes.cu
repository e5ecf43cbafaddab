// expect: bad-shuffle 6 | n=45 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    int t = threadIdx.x;
    if (t >= n) return;
    float v = x[t];
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (t % 32 == 0) atomicAdd(out, v);
}

// expect: race-global 5 | n=32 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    float v = x[threadIdx.x % 32];
    for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    *out = v;
}

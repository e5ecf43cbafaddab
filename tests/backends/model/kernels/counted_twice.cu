// expect: wrong-result 4 | n=256 block=64 grid=2 data=ones
__global__ void k(const float* x, float* out, int n) {
    float v = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) v += x[i];
    atomicAdd(out, v);
}

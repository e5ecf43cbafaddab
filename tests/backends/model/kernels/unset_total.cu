// expect: uninit-read | n=256 block=64 grid=1
__global__ void k(const float* x, float* out, int n) {
    float v;
    for (int i = threadIdx.x; i < n; i += blockDim.x) v += x[i];
    atomicAdd(out, v);
}

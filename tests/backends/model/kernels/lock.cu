// expect: none | n=96 block=32 grid=3
__device__ int lock;
__global__ void k(const float* x, float* out, int n) {
    float v = x[blockIdx.x * 32 + threadIdx.x];
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    *(volatile float*)out += v;
    __threadfence();
    atomicExch(&lock, 0);
}

// expect: none | n=1000 block=64 grid=2 data=uniform
__global__ void k(const float* x, float* out, int n) {
    float sum = 0, lost = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float y = x[i] - lost, t = sum + y;
        lost = (t - sum) - y;
        sum = t;
    }
    atomicAdd(out, sum);
}

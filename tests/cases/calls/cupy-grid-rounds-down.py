import cupy as cp

k = cp.RawKernel(
    r"""
extern "C" __global__ void total(const float* x, float* out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    s[t] = i < n ? x[i] : 0.f;
    __syncthreads();
    for (int h = blockDim.x / 2; h; h /= 2) { if (t < h) s[t] += s[t + h]; __syncthreads(); }
    if (t == 0) atomicAdd(out, s[0]);
}""",
    "total",
)
n = 1000
x = cp.arange(n, dtype=cp.float32)
out = cp.zeros(1, dtype=cp.float32)
k((n // 128,), (128,), (x, out, cp.int32(n)), shared_mem=128 * 4)
print(out)

// Kernels that do more than add or compare. Each runs as one warp.

__global__ void softmax(const float* x, float* y, int n) {
    float top = -INFINITY, total = 0;
    for (int i = threadIdx.x; i < n; i += 32) top = fmaxf(top, x[i]);
    for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    for (int i = threadIdx.x; i < n; i += 32) total += expf(x[i] - top);
    for (int d = 16; d > 0; d /= 2) total += __shfl_xor_sync(~0u, total, d);
    for (int i = threadIdx.x; i < n; i += 32) y[i] = expf(x[i] - top) / total;
}

__global__ void squares(const float* x, float* out) {
    __shared__ float s[32];
    int t = threadIdx.x;
    s[t] = x[t] * x[t];
    __syncthreads();
    for (int d = 16; d > 0; d /= 2) {
        if (t < d) s[t] += s[t + d];
        __syncthreads();
    }
    if (t == 0) out[0] = sqrtf(s[0]);
}

__global__ void welford(const float* x, float* out, int n) {
    if (threadIdx.x) return;
    float mean = 0, m2 = 0;
    for (int i = 0; i < n; i++) {
        float step = x[i] - mean;
        mean += step / (i + 1);
        m2 += step * (x[i] - mean);
    }
    out[0] = m2 / n;
}

__global__ void histogram(const int* x, int* out, int n) {
    __shared__ int bins[32];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += 32) atomicAdd(&bins[x[i] & 31], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void scan(const float* x, float* y) {
    __shared__ float s[32];
    int t = threadIdx.x;
    s[t] = x[t];
    for (int d = 1; d < 32; d *= 2) {
        __syncthreads();
        float before = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += before;
    }
    y[t] = s[t];
}

__global__ void argmax(const float* x, int* out) {
    __shared__ float best[32];
    __shared__ int where[32];
    int t = threadIdx.x;
    best[t] = x[t];
    where[t] = t;
    __syncthreads();
    for (int d = 16; d > 0; d /= 2) {
        if (t < d && best[t + d] > best[t]) best[t] = best[t + d], where[t] = where[t + d];
        __syncthreads();
    }
    if (t == 0) out[0] = where[0];
}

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

__global__ void shuffled_argmax(const float* x, int* out, int n) {
    float best = -INFINITY;
    int where = 0;
    for (int i = threadIdx.x; i < n; i += 32)
        if (x[i] > best) best = x[i], where = i;
    for (int d = 16; d > 0; d /= 2) {
        float other = __shfl_down_sync(~0u, best, d);
        int place = __shfl_down_sync(~0u, where, d);
        if (other > best || (other == best && place < where)) best = other, where = place;
    }
    if (threadIdx.x == 0) out[0] = where;
}

__global__ void shuffled_welford(const float* x, float* out) {
    float count = 1, mean = x[threadIdx.x], m2 = 0;
    for (int d = 16; d > 0; d /= 2) {
        float n = __shfl_down_sync(~0u, count, d), gap = __shfl_down_sync(~0u, mean, d) - mean;
        m2 += __shfl_down_sync(~0u, m2, d) + gap * gap * count * n / (count + n);
        mean += gap * n / (count + n);
        count += n;
    }
    if (threadIdx.x == 0) out[0] = m2 / count;
}

struct Entry { float value; int index; };

__global__ void argmax_of_structs(const float* x, int* out) {
    __shared__ Entry s[32];
    int t = threadIdx.x;
    s[t] = {x[t], t};
    for (int d = 16; d > 0; d /= 2) {
        __syncthreads();
        if (t < d && s[t + d].value > s[t].value) s[t] = s[t + d];
    }
    if (t == 0) out[0] = s[0].index;
}

__global__ void argmax_in_halves(const float* x, int* out) {
    __shared__ float s[64];
    int t = threadIdx.x, *where = (int*)(s + 32);
    s[t] = x[t];
    where[t] = t;
    for (int d = 16; d > 0; d /= 2) {
        __syncthreads();
        if (t < d && s[t + d] > s[t]) s[t] = s[t + d], where[t] = where[t + d];
    }
    if (t == 0) out[0] = where[0];
}

__global__ void double_buffered(const float* x, float* y) {
    __shared__ float s[2][32];
    int t = threadIdx.x, in = 0;
    s[0][t] = x[t];
    for (int d = 1; d < 32; d *= 2, in = 1 - in) {
        __syncthreads();
        if (t >= d) s[1 - in][t] = s[in][t] + s[in][t - d];
        else s[1 - in][t] = s[in][t];
    }
    y[t] = s[in][t];
}

__global__ void functions(const float* x, float* y) {
    int t = threadIdx.x;
    y[t] = expf(x[t]);
    y[t + 32] = __expf(x[t + 32]);
    y[t + 64] = logf(x[t + 64]);
    y[t + 96] = sqrtf(x[t + 96]);
    y[t + 128] = rsqrtf(x[t + 128]);
    y[t + 160] = tanhf(x[t + 160]);
    y[t + 192] = powf(x[t + 192], x[1]);
    y[t + 224] = exp((double)x[t + 224]);
    y[t + 256] = log((double)x[t + 256]);
    y[t + 288] = sinf(x[t + 288]);
}

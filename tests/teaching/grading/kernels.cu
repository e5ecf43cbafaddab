// Answers to other tasks than one total. A test changes a word or two to make a wrong one.

__device__ float across(float own, bool larger) {
    __shared__ float tile[64];
    int t = threadIdx.x;
    __syncthreads();
    tile[t] = own;
    for (int gap = 32; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap) tile[t] = larger ? fmaxf(tile[t], tile[t + gap]) : tile[t] + tile[t + gap];
    }
    __syncthreads();
    return tile[0];
}

__global__ void softmax(const float* p, float* q, int k) {
    p += blockIdx.x * k, q += blockIdx.x * k;
    float top = -INFINITY, total = 0;
    for (int c = threadIdx.x; c < k; c += 64) top = fmaxf(top, p[c]);
    top = across(top, true);
    for (int c = threadIdx.x; c < k; c += 64) total += expf(p[c] - top);
    total = across(total, false);
    for (int c = threadIdx.x; c < k; c += 64) q[c] = expf(p[c] - top) / total;
}

__global__ void rows(const float* p, float* q, int a, int b) {
    float own = 0;
    for (int c = threadIdx.x; c < a; c += 64) own += p[blockIdx.x * a + c];
    own = across(own, false);
    if (threadIdx.x == 0 && blockIdx.x < b) q[blockIdx.x] = own;
}

__global__ void largest_size(const float* x, float* out, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    float size = across(i < n ? fabsf(x[i]) : 0, true);
    if (threadIdx.x == 0) atomicMax((int*)out, __float_as_int(size));
}

__global__ void scan(const float* x, float* out, int n) {
    __shared__ float tile[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    float own = i < n ? x[i] : 0;
    for (int gap = 1; gap < 64; gap *= 2) {
        tile[t] = own;
        __syncthreads();
        if (t >= gap) own += tile[t - gap];
        __syncthreads();
    }
    if (i < n) out[i] = own;
}

__global__ void argmax(const float* x, int* out, int n) {
    __shared__ int best[64];
    int t = threadIdx.x;
    best[t] = min(t, n - 1);
    for (int gap = 1; gap < 64; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0 && x[best[t + gap]] > x[best[t]]) best[t] = best[t + gap];
    }
    if (t == 0) *out = best[0];
}

__global__ void histogram(const int* x, int* counts, int n) {
    __shared__ int own[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    own[t] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&own[x[i]], 1);
    __syncthreads();
    atomicAdd(&counts[t], own[t]);
}

__global__ void max_by_branch(const float* x, float* out, int n) {
    __shared__ volatile float tile[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    tile[t] = i < n ? x[i] : -INFINITY;
    __syncthreads();
    if (t == 0) for (int k = 1; k < 64; k++) if (tile[k] > tile[0]) tile[0] = tile[k];
    if (t == 0) out[blockIdx.x] = tile[0];
}

__global__ void last_block_alone(const float* x, float* out, int n) {
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) for (int i = 0; i < n; i++) *out += x[i];
}

__global__ void copies(const float* x, float* out, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) out[i] = x[i];
}

__global__ void block_a_value(const float* x, float* out, int n) {
    if (threadIdx.x == 0 && blockIdx.x < n) out[blockIdx.x] = x[blockIdx.x];
}

__global__ void last_block_picks(const float* x, float* out, int n) {
  if (threadIdx.x || blockIdx.x != gridDim.x - 1) return;
  int best = 0;
  for (int i = 1; i < n; ++i)
    if (x[i] > x[best]) best = i;
  *out = x[best];
}

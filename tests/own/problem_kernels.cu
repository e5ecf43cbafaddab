// A correct kernel for each problem. Each tree is written out, so that a mutant breaks one kernel alone.

__global__ void k_sum(const float* src, float* dst, int amount) {
    __shared__ float cell[32];
    int me = threadIdx.x, at = blockIdx.x * 32 + me;
    cell[me] = at < amount ? src[at] : 0.0f;
    for (int gap = 16; gap > 0; gap /= 2) {
        __syncthreads();
        if (me < gap) cell[me] += cell[me + gap];
    }
    if (me == 0) dst[blockIdx.x] = cell[0];
}

__global__ void k_max(const float* src, float* dst, int amount) {
    float best = -INFINITY;
    for (int at = threadIdx.x; at < amount; at += 32) best = src[at] > best ? src[at] : best;
    for (int gap = 16; gap > 0; gap /= 2) best = fmaxf(best, __shfl_down_sync(~0u, best, gap));
    if (threadIdx.x == 0) dst[0] = best;
}

__global__ void k_min(const int* src, int* dst, int amount) {
    int at = blockIdx.x * 32 + threadIdx.x;
    if (at < amount) atomicMin(dst, src[at]);
}

__global__ void k_dot(const float* src, const float* other, float* dst, int amount) {
    float acc = 0.0f;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at] * other[at];
    atomicAdd(dst, acc);
}

__global__ void k_mean(const float* src, float* dst, int amount) {
    float acc = 0.0f;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at];
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_down_sync(~0u, acc, gap);
    if (threadIdx.x == 0) dst[0] = acc / amount;
}

__global__ void k_variance(const float* src, float* dst, int amount) {
    float acc = 0.0f, spread = 0.0f;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at];
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_xor_sync(~0u, acc, gap);
    float centre = acc / amount;
    for (int at = threadIdx.x; at < amount; at += 32) spread += (src[at] - centre) * (src[at] - centre);
    atomicAdd(dst, spread / amount);
}

__global__ void k_argmax(const float* src, int* dst, int amount) {
    if (threadIdx.x != 0) return;
    float best = -INFINITY;
    for (int at = 0; at < amount; at += 1)
        if (src[at] > best) { best = src[at]; dst[0] = at; }
}

__global__ void k_argmin(const float* src, int* dst, int amount) {
    if (threadIdx.x != 0) return;
    float best = INFINITY;
    for (int at = 0; at < amount; at += 1)
        if (src[at] < best) { best = src[at]; dst[0] = at; }
}

__global__ void k_scan(const int* src, int* dst, int amount) {
    int me = threadIdx.x, carry = 0;
    for (int first = 0; first < amount; first += 32) {
        int acc = first + me < amount ? src[first + me] : 0;
        for (int gap = 1; gap < 32; gap *= 2) {
            int left = __shfl_up_sync(~0u, acc, gap);
            if (me >= gap) acc += left;
        }
        if (first + me < amount) dst[first + me] = carry + acc;
        carry += __shfl_sync(~0u, acc, 31);
    }
}

__global__ void k_exclusive_scan(const float* src, float* dst, int amount) {
    int me = blockIdx.x * 32 + threadIdx.x;
    if (me >= amount) return;
    float acc = 0.0f;
    for (int at = 0; at < me; at += 1) acc += src[at];
    dst[me] = acc;
}

__global__ void k_histogram(const int* src, int* dst, int amount) {
    __shared__ int cell[32];
    int me = threadIdx.x, at = blockIdx.x * 32 + me;
    cell[me] = 0;
    __syncthreads();
    if (at < amount) atomicAdd(&cell[src[at]], 1);
    __syncthreads();
    atomicAdd(&dst[me], cell[me]);
}

__global__ void k_softmax(const float* src, float* dst, int amount) {
    const float* row = src + blockIdx.x * amount;
    float best = -INFINITY, acc = 0.0f;
    for (int at = 0; at < amount; at += 1) best = fmaxf(best, row[at]);
    for (int at = 0; at < amount; at += 1) acc += expf(row[at] - best);
    for (int at = threadIdx.x; at < amount; at += 32) dst[blockIdx.x * amount + at] = expf(row[at] - best) / acc;
}

__global__ void k_layernorm(const float* src, const float* gamma, const float* beta, float* dst, int amount) {
    const float* row = src + blockIdx.x * amount;
    float centre = 0.0f, spread = 0.0f;
    for (int at = 0; at < amount; at += 1) centre += row[at] / amount;
    for (int at = 0; at < amount; at += 1) spread += (row[at] - centre) * (row[at] - centre);
    float scale = rsqrtf(spread / amount + 1e-5f);
    for (int at = threadIdx.x; at < amount; at += 32)
        dst[blockIdx.x * amount + at] = (row[at] - centre) * scale * gamma[at] + beta[at];
}

__global__ void k_rmsnorm(const float* src, const float* gamma, float* dst, int amount, float eps) {
    const float* row = src + blockIdx.x * amount;
    float acc = 0.0f;
    for (int at = 0; at < amount; at += 1) acc += row[at] * row[at];
    for (int at = threadIdx.x; at < amount; at += 32)
        dst[blockIdx.x * amount + at] = row[at] * rsqrtf(acc / amount + eps) * gamma[at];
}

__global__ void k_sum_of_squares(const float* src, float* dst, int amount) {
    float acc = 0.0f;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at] * src[at];
    atomicAdd(dst, acc);
}

__global__ void k_l2_norm(const float* src, float* dst, int amount) {
    float acc = 0.0f;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at] * src[at];
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_down_sync(~0u, acc, gap);
    if (threadIdx.x == 0) dst[0] = sqrtf(acc);
}

__global__ void k_rstd(const float* src, float* dst, int amount) {
    const float* row = src + blockIdx.x * amount;
    float centre = 0.0f, spread = 0.0f;
    for (int at = 0; at < amount; at += 1) centre += row[at] / amount;
    for (int at = 0; at < amount; at += 1) spread += (row[at] - centre) * (row[at] - centre);
    if (threadIdx.x == 0) dst[blockIdx.x] = rsqrtf(spread / amount + 1e-5f);
}

__global__ void k_logsumexp(const float* src, float* dst, int amount) {
    const float* row = src + blockIdx.x * amount;
    float best = -INFINITY, acc = 0.0f;
    for (int at = 0; at < amount; at += 1) best = fmaxf(best, row[at]);
    for (int at = threadIdx.x; at < amount; at += 32) acc += expf(row[at] - best);
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_down_sync(~0u, acc, gap);
    if (threadIdx.x == 0) dst[blockIdx.x] = best + logf(acc);
}

__global__ void k_matmul(const float* left, const float* right, float* out, int height, int amount, int width) {
    __shared__ float cell[4][4], tile[4][4];
    int me = threadIdx.x, row = blockIdx.y * 4 + threadIdx.y, column = blockIdx.x * 4 + me;
    float acc = 0.0f;
    for (int first = 0; first < amount; first += 4) {
        cell[threadIdx.y][me] = row < height && first + me < amount ? left[row * amount + first + me] : 0.0f;
        int down = first + threadIdx.y;
        tile[threadIdx.y][me] = down < amount && column < width ? right[down * width + column] : 0.0f;
        __syncthreads();
        for (int at = 0; at < 4; at += 1) acc += cell[threadIdx.y][at] * tile[at][me];
        __syncthreads();
    }
    if (row < height && column < width) out[row * width + column] = acc;
}

__global__ void k_transpose(const float* src, float* dst, int height, int width) {
    __shared__ float tile[4][5];
    int row = blockIdx.y * 4 + threadIdx.y, column = blockIdx.x * 4 + threadIdx.x;
    if (row < height && column < width) tile[threadIdx.y][threadIdx.x] = src[row * width + column];
    __syncthreads();
    row = blockIdx.y * 4 + threadIdx.x, column = blockIdx.x * 4 + threadIdx.y;
    if (row < height && column < width) dst[column * height + row] = tile[threadIdx.x][threadIdx.y];
}

__global__ void k_byte_histogram(const unsigned* src, int* dst, int amount) {
    int at = blockIdx.x * 32 + threadIdx.x;
    if (at < amount)
        for (int shift = 0; shift < 32; shift += 8) atomicAdd(&dst[src[at] >> shift & 255], 1);
}

// After two underscores, a name says how this kernel differs from the problem's first.

__global__ void k_histogram__many_bins(const int* src, int* dst, int amount) {
    __shared__ int cell[256];
    int me = threadIdx.x, at = blockIdx.x * 32 + me;
    for (int bin = me; bin < 256; bin += 32) cell[bin] = 0;
    __syncthreads();
    if (at < amount) atomicAdd(&cell[src[at]], 1);
    __syncthreads();
    for (int bin = me; bin < 256; bin += 32) atomicAdd(&dst[bin], cell[bin]);
}

__global__ void k_sum__wide(const long long* src, long long* dst, int amount) {
    long long acc = 0;
    for (int at = threadIdx.x; at < amount; at += 32) acc += src[at];
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_down_sync(~0u, acc, gap);
    if (threadIdx.x == 0) dst[0] = acc;
}

__global__ void k_sum__last_block(const float* src, float* dst, int amount) {
    static __device__ volatile float partial[64];
    static __device__ unsigned done;
    __shared__ bool last;
    int me = threadIdx.x, at = blockIdx.x * 32 + me;
    float acc = at < amount ? src[at] : 0.0f;
    for (int gap = 16; gap > 0; gap /= 2) acc += __shfl_down_sync(~0u, acc, gap);
    if (me == 0) {
        partial[blockIdx.x] = acc;
        __threadfence();
        last = atomicInc(&done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && me == 0) {
        float total = 0.0f;
        for (int block = 0; block < gridDim.x; block++) total += partial[block];
        dst[0] = total;
    }
}

__global__ void k_scan__chained(const int* src, int* dst, int amount) {
    static __device__ volatile int partial[64];
    static __device__ int ready[64], done;
    __shared__ int place, carry;
    int me = threadIdx.x;
    if (me == 0) place = atomicAdd(&done, 1);
    __syncthreads();
    int at = place * 32 + me, acc = at < amount ? src[at] : 0;
    for (int gap = 1; gap < 32; gap *= 2) {
        int left = __shfl_up_sync(~0u, acc, gap);
        if (me >= gap) acc += left;
    }
    if (me == 31) {
        if (place > 0) while (atomicOr(&ready[place - 1], 0) == 0) {}
        carry = place > 0 ? partial[place - 1] : 0;
        partial[place] = carry + acc;
        __threadfence();
        atomicOr(&ready[place], 1);
    }
    __syncthreads();
    if (at < amount) dst[at] = carry + acc;
}

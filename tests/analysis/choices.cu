// Ways to find a place, each of which the compiler lays out differently.
#define FIRST_LARGEST(other, place) if (other > best || (other == best && place < where)) best = other, where = place

__global__ void by_shuffles(const float* x, int* out) {
    float best = x[threadIdx.x];
    int where = threadIdx.x;
    for (int d = 16; d > 0; d /= 2) {
        float other = __shfl_down_sync(~0u, best, d);
        int place = __shfl_down_sync(~0u, where, d);
        FIRST_LARGEST(other, place);
    }
    if (threadIdx.x == 0) *out = where;
}

__global__ void into_shared(const float* x, int* out, int n) {
    __shared__ float bests[32];
    __shared__ int places[32];
    float best = -INFINITY;
    int where = n;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        if (x[i] > best) best = x[i], where = i;
    for (int d = 16; d > 0; d /= 2) {
        float other = __shfl_xor_sync(~0u, best, d);
        int place = __shfl_xor_sync(~0u, where, d);
        FIRST_LARGEST(other, place);
    }
    if (threadIdx.x % 32 == 0) bests[threadIdx.x / 32] = best, places[threadIdx.x / 32] = where;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < blockDim.x / 32; w++) FIRST_LARGEST(bests[w], places[w]);
        *out = where;
    }
}

__global__ void of_indices(const float* x, int* out) {
    __shared__ int best[32];
    int t = threadIdx.x;
    best[t] = t;
    for (int d = 16; d > 0; d /= 2) {
        __syncthreads();
        if (t >= d) continue;
        int a = best[t], b = best[t + d];
        if (x[b] > x[a] || (x[b] == x[a] && b < a)) best[t] = b;
    }
    if (t == 0) *out = best[0];
}

typedef struct __align__(8) { float value; int index; } Entry;

__global__ void of_structs(const float* x, int* out) {
    __shared__ Entry s[32];
    int t = threadIdx.x;
    s[t] = {x[t], t};
    for (int d = 16; d > 0; d /= 2) {
        __syncthreads();
        if (t >= d) continue;
        Entry a = s[t], b = s[t + d];
        s[t] = b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
    }
    if (t == 0) *out = s[0].index;
}

__global__ void both_ends(const float* x, float* lowest, float* highest) {
    __shared__ float low[32], high[32];
    int t = threadIdx.x;
    low[t] = high[t] = x[t];
    for (int d = 16; d > 0; d /= 2) {
        __syncthreads();
        if (t < d) { if (low[t + d] < low[t]) low[t] = low[t + d]; if (high[t + d] > high[t]) high[t] = high[t + d]; }
    }
    if (t == 0) *lowest = low[0], *highest = high[0];
}

__global__ void as_one_key(const float* x, unsigned long long* best) {
    unsigned bits = __float_as_uint(x[threadIdx.x]);
    bits = bits >> 31 ? ~bits : bits | 0x80000000u;
    atomicMax(best, (unsigned long long)bits << 32 | ~threadIdx.x);
}

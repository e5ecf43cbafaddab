// One program with many kernels and host code between them. Each `ok_` kernel is correct.
#include <iostream>
#include <limits>
#include <vector>
#include "project.h"
#define HD __host__ __device__
#define EVERY(i, n) for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

struct Timer { std::vector<double> laps; };
typedef struct { int n; const float* data; float* result; } Job;
template <class T> struct Span {
    T* cells;
    size_t size;
    HD T& operator[](size_t i) const { return cells[i]; }
    void print() { std::cout << size; }
};
struct Lock {
    int* mutex;
    Lock() { cudaMalloc((void**)&mutex, sizeof(int)); }
    __device__ void take() { while (atomicCAS(mutex, 0, 1)) {} __threadfence(); }
    __device__ void give() { __threadfence(); atomicExch(mutex, 0); }
};
struct Larger { __device__ float operator()(float a, float b) const { return a > b ? a : b; } };
__device__ float grand_total;

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
    return v;
}

__global__ void ok_struct(Job job) { EVERY(i, job.n) atomicAdd(job.result, job.data[i]); }

namespace outer { namespace inner {
template <typename T> __global__ void __launch_bounds__(256) ok_span(T* __restrict__ to, const Span<T> from) {
    EVERY(i, from.size) atomicAdd(to, from[i]);
}
} }

__global__ void ok_lock(Lock lock, float* a, float* b, float* c, int n) {
    float v = 0;
    EVERY(i, n) v += a[i] * b[i];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) { lock.take(); *c += v; lock.give(); }
}

__global__ void ok_vectors(const float4* in, float* out, int quads) {
    EVERY(i, quads) { float4 v = in[i]; atomicAdd(out, (v.x + v.y) + (v.z + v.w)); }
}

__global__ void ok_redux(int n, unsigned* total, const unsigned in[]) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned mask = __ballot_sync(~0u, i < n);
    if (i >= n) return;
    unsigned v = __reduce_add_sync(mask, in[i]);
    if (threadIdx.x % 32 == 0) { atomicAdd(total, v); printf("warp #1 of %d\n", i); }
}

__global__ void ok_swap(const double* in, double* out, size_t n) {
    if (threadIdx.x) return;
    double v = 0;
    for (size_t i = blockIdx.x; i < n; i += gridDim.x) v += in[i];
    unsigned long long *cell = (unsigned long long*)out, seen = *cell, guess;
    do {
        guess = seen;
        seen = atomicCAS(cell, guess, __double_as_longlong(v + __longlong_as_double(guess)));
    } while (seen != guess);
}

__global__ void ok_variable(const float* x, int n) { EVERY(i, n) atomicAdd(&grand_total, x[i]); }

__global__ void ok_old_shuffle(const int* x, int* out, int n) {
    int v = 0;
    EVERY(i, n) v += x[i];
    __syncwarp();
    for (int d = 16; d; d /= 2) v += __shfl_down(v, d);
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

__global__ void ok_smallest(const float* x, int* where, float* least, int n) {
    __shared__ float best[64];
    __shared__ int at[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    best[t] = i < n ? x[i] : std::numeric_limits<float>::infinity();
    at[t] = i;
    for (int h = 32; h; h /= 2) {
        __syncthreads();
        if (t < h && best[t + h] < best[t]) { best[t] = best[t + h]; at[t] = at[t + h]; }
    }
    if (t == 0) { least[blockIdx.x] = best[0]; where[blockIdx.x] = at[0]; }
}

template <typename T, typename Op> __global__ void folded(const T* in, T* out, int n, T start, Op op) {
    __shared__ T tile[TILE];
    int t = threadIdx.x, i = blockIdx.x * TILE + t;
    tile[t] = i < n ? in[i] : start;
    for (int h = TILE / 2; h; h /= 2) {
        __syncthreads();
        if (t < h) tile[t] = op(tile[t], tile[t + h]);
    }
    if (t == 0) out[blockIdx.x] = tile[0];
}

__global__ void column_sums(const float* matrix, float* sums, int rows, int cols) {
    EVERY(c, cols) for (int r = 0; r < rows; ++r) sums[c] += matrix[r * cols + c];
}

__global__ void squares(const float* x, float* out, int n) { EVERY(i, n) atomicAdd(out, x[i] * x[i]); }

__global__ void zeroes_its_own_output(const float* x, float* out, int n) {
    if (blockIdx.x + threadIdx.x == 0) *out = 0;
    EVERY(i, n) atomicAdd(out, x[i]);
}

__global__ void block_sum(const float* in, float* out, int n) {
    extern __shared__ float pool[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    pool[t] = i < n ? in[i] : 0;
    for (int h = blockDim.x / 2; h; h /= 2) {
        __syncthreads();
        if (t < h) pool[t] += pool[t + h];
    }
    if (t == 0) out[blockIdx.x] = pool[0];
}

int main() {
    const int n = 1 << 10;
    dim3 block(64), grid((n + block.x - 1) / block.x);
    ...
    block_sum<<<grid, block, block.x * sizeof(float)>>>(in, out, n);
}

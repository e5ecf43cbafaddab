// Kernels with no reference. A `finds` line names the finding, which is on the line marked HERE.
// The others are correct, although each leaves inputs out or takes some twice.

// call: grid=4 block=100 x=input[4x100] out=output[4] cols=100
// finds: 144 of the inputs never reach the total. Take x[0, 2]: it gets as far as s[2]
__global__ void tree_of_100(const float* x, float* out, int cols) {
    __shared__ float s[128];
    s[T] = x[blockIdx.x * cols + T] * x[blockIdx.x * cols + T];
    __syncthreads();
    for (int h = blockDim.x / 2; h; h /= 2) { if (T < h) s[T] += s[T + h]; __syncthreads(); }  // HERE
    if (T == 0) out[blockIdx.x] = sqrtf(s[0] / cols + 1e-5f);
}

// call: grid=4 block=33 x=input[4x33] y=output[4x33]
// finds: 4 of the inputs never reach the total. Take x[0, 32]: it gets as far as s[32]
__global__ void centred_by_a_tree_of_33(const float* x, float* y) {
    __shared__ float s[33];
    s[T] = x[I];
    __syncthreads();
    for (int h = 16; h; h /= 2) { if (T < h) s[T] += s[T + h]; __syncthreads(); }  // HERE
    y[I] = x[I] - s[0] / 33;
}

// call: grid=2 block=64 x=input[128] count=output[1] n=128
// finds: 64 of the inputs never reach the total. Take x[32]: it gets as far as a register
__global__ void count_of_the_first_warp(const float* x, int* count, int n) {
    int c = x[I] > 0;
    for (int d = 16; d; d /= 2) c += __shfl_xor_sync(~0u, c, d);  // HERE
    if (T == 0) atomicAdd(count, c);
}

// call: grid=2 block=32 x=input[64x2] out=output[2]
// finds: x[16, 1] arrives 2 times
__global__ void total_from_lane_1(const float* x, float* out) {
    float a = x[2 * I], b = x[2 * I + 1];
    for (int d = 16; d; d /= 2) { a += __shfl_down_sync(~0u, a, d); b += __shfl_down_sync(~0u, b, d); }  // HERE
    if (T < 2) atomicAdd(out + T, T ? b : a);
}

// call: grid=7 block=128 x=input[1000] y=output[1000] n=1000
// finds: No thread reads 104 values of x, starting with x[896]. The launch has 7 blocks
__global__ void grid_rounds_down(const float* x, float* y, int n) {
    if (I < n) y[I] = x[I] * x[I];  // HERE
}

// call: grid=1 block=32 x=input[1003] out=output[1] n=1003
// finds: 3 of the inputs never reach the total. Take x[1000]: no thread ever reads it
__global__ void remainder_forgotten(const float* x, float* out, int n) {
    float s = 0;
    for (int i = T; i < n / 4; i += 32) { float4 v = ((float4*)x)[i]; s += fabsf(v.x) + fabsf(v.y) + fabsf(v.z) + fabsf(v.w); }  // HERE
    atomicAdd(out, s);
}

// call: grid=2 block=32 x=input[64]:negative low=output[1] high=output[1]
// finds: The cell that this line updates starts at 0, and all the values are below that. So the max stays 0
__global__ void max_into_zero(const int* x, int* low, int* high) {
    atomicMin(low, x[I]);
    atomicMax(high, x[I]);  // HERE
}

// call: grid=1 block=8 x=input[8x20] out=output[8]
// finds: The min on this line starts at 0, and all the values are above that
__global__ void nearest_from_zero(const float* x, float* out) {
    float m = 0;
    for (int c = 0; c < 20; c++) m = fminf(m, fabsf(x[T * 20 + c] - 1));  // HERE
    out[T] = m;
}

// call: grid=1 block=32 x=input[32]:negative out=output[1] n=32
// finds: The max on this line starts at 0, and all the values are below that
__global__ void one_turn_from_zero(const float* x, float* out, int n) {
    float m = 0;
    for (int i = T; i < n; i += 32) m = fmaxf(m, x[i]);  // HERE
    m = warp_max(m);
    if (T == 0) *out = m;
}

// call: grid=1 block=32 x=input[96]:negative a=output[1] b=output[1] c=output[1] n=96
__global__ void max_of_relus(const float* x, float* a, float* b, float* c, int n) {
    float below = -INFINITY, zero = 0, one = warp_max(x[T] > 0 ? x[T] : 0);
    for (int i = T; i < n; i += 32) below = fmaxf(below, fmaxf(x[i], 0.0f));
    for (int i = T; i < n; i += 32) zero = fmaxf(zero, fmaxf(2 * x[i], 0.0f));
    below = warp_max(below), zero = warp_max(zero);
    if (T == 0) *a = below, *b = zero, *c = one;
}

// call: grid=2 block=32 x=input[64]:negative out=output[1]
__global__ void relus_into_zero(const int* x, int* out) {
    atomicMax(out, max(x[I], 0));
}

// call: grid=1 block=32 x=input[32]:negative out=output[1]
__global__ void bounded_max(const float* x, float* out) {
    float m = warp_max(x[T]);
    if (T == 0) *out = fmaxf(m, 1e-6f);
}

// call: grid=1 block=64 x=input[64] y=output[64]
__global__ void blelloch_scan_doubled(const float* x, float* y) {
    __shared__ float s[64];
    s[T] = 2.5f * x[T];
    for (int d = 1; d < 64; d *= 2) { __syncthreads(); if ((T + 1) % (2 * d) == 0) s[T] += s[T - d]; }
    __syncthreads();
    if (T == 0) s[63] = 0;
    for (int d = 32; d; d /= 2) {
        __syncthreads();
        if ((T + 1) % (2 * d) == 0) { float left = s[T - d]; s[T - d] = s[T]; s[T] += left; }
    }
    __syncthreads();
    y[T] = s[T];
}

// call: grid=1 block=32 x=input[100] y=output[100] n=100
__global__ void clamped_window(const float* x, float* y, int n) {
    for (int i = T; i < n; i += 32) {
        float s = 0;
        for (int k = -8; k <= 8; k++) s += x[min(max(i + k, 0), n - 1)];
        y[i] = s;
    }
}

// call: grid=1 block=32 x=input[30x30] y=output[4x4]
__global__ void pooling_with_a_clamped_edge(const float* x, float* y) {
    float s = 0;
    for (int k = 0; k < 64; k++) s += x[min(T / 4 * 8 + k / 8, 29) * 30 + min(T % 4 * 8 + k % 8, 29)];
    if (T < 16) y[T] = s / 64;
}

// call: grid=1 block=32 x=input[105] y=output[10] n=105
__global__ void pooling_drops_the_remainder(const float* x, float* y, int n) {
    if (I >= n / 10) return;
    float s = 0;
    for (int k = 0; k < 10; k++) s += x[10 * I + k];
    y[I] = s / 10;
}

// call: grid=3 block=32 x=input[200] y=output[96]
__global__ void every_second_with_no_bounds_test(const float* x, float* y) { y[I] = x[2 * I]; }

// call: grid=32 block=32 x=input[32x32] y=output[32]
__global__ void causal_row_sums(const float* x, float* y) {
    float s = warp_sum(x[I] * (T <= blockIdx.x));
    if (T == 0) y[blockIdx.x] = s;
}

// call: grid=2 block=32 x=input[64] keep=input[64]:ties out=output[1]
__global__ void masked_total(const float* x, const int* keep, float* out) {
    float s = 0;
    if (keep[I]) s = x[I];
    s = warp_sum(s);
    if (T == 0 && s > 0) atomicAdd(out, s);
}

// call: grid=1 block=32 x=input[100] out=output[1] n=100 k=40
__global__ void sum_of_the_first_k(const float* x, float* out, int n, int k) {
    float s = 0;
    for (int i = T; i < min(k, n); i += 32) s += x[i];
    atomicAdd(out, s);
}

// call: grid=1 block=32 x=input[100] out=output[1] n=100
__global__ void trapezoids(const float* x, float* out, int n) {
    float s = 0;
    for (int i = T; i < n - 1; i += 32) s += x[i] + x[i + 1];
    s = warp_sum(s);
    if (T == 0) *out = s / 2;
}

// call: grid=1 block=32 x=input[100] y=input[100] out=output[1] n=100
__global__ void lagged_product(const float* x, const float* y, float* out, int n) {
    float s = 0;
    for (int i = T; i < n - 5; i += 32) s += x[i] * y[i + 5];
    atomicAdd(out, s);
}

// call: grid=1 block=4 x=input[4x50] top=output[4x2] at=output[4]
__global__ void top_two(const float* x, float* top, int* at) {
    float first = -INFINITY, second = -INFINITY;
    for (int c = 0; c < 50; c++) {
        float v = x[T * 50 + c];
        if (v > first) { second = first; first = v; at[T] = c; } else if (v > second) second = v;
    }
    top[2 * T] = first; top[2 * T + 1] = second;
}

// call: grid=1 block=4 x=input[4x50] at=output[4]
__global__ void argmax_alone(const float* x, int* at) {
    float m = -INFINITY;
    int best = 0;
    for (int c = 0; c < 50; c++) if (x[T * 50 + c] > m) { m = x[T * 50 + c]; best = c; }
    at[T] = best;
}

// call: grid=2 block=32 x=input[64] partial=scratch[2] out=output[1]
__global__ void partials_kept_in_scratch(const float* x, float* partial, float* out) {
    float s = warp_sum(x[I] * x[I] * x[I]);
    if (T == 0) { partial[blockIdx.x] = s; atomicAdd(out, s); }
}

// call: grid=2x2 block=16x16 u=input[20x30] v=output[20x30] w=30 h=20
__global__ void stencil_leaves_its_border(const float* u, float* v, int w, int h) {
    int at = ROW * w + I;
    if (ROW > 0 && ROW < h - 1 && I > 0 && I < w - 1) v[at] = u[at - w] + u[at + w] + u[at - 1] + u[at + 1];
}

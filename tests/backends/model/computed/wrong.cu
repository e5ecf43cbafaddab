// Kernels whose value goes wrong on the line marked HERE, each with what it should have computed.

// call: grid=8 block=32 x=input[8x100] y=output[8x100] cols=100
// expect: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
// op: softmax
// finds: leaves out 68 of the values of x that y[0, 0] depends on, starting with x[0, 0]
__global__ void total_overwritten(const float* x, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float m = -INFINITY, s = 0;
    for (int c = T; c < cols; c += 32) m = fmaxf(m, x[c]);
    m = warp_max(m);
    for (int c = T; c < cols; c += 32) s = expf(x[c] - m);  // HERE
    s = warp_sum(s);
    for (int c = T; c < cols; c += 32) y[c] = expf(x[c] - m) / s;
}

// call: grid=8 block=32 x=input[8x100] out=output[8] cols=100
// expect: x.max(axis=1)
// op: max
// finds: This line adds two values. If it kept the larger
__global__ void adds_in_a_max(const float* x, float* out, int cols) {
    x += blockIdx.x * cols;
    float m = x[T];
    for (int c = T + 32; c < cols; c += 32)
        m += x[c];  // HERE
    m = warp_max(m);
    if (T == 0) out[blockIdx.x] = m;
}

// call: grid=8 block=32 x=input[8x100]:negative out=output[8] cols=100
// expect: x.max(axis=1)
// op: max
// finds: The wrong starting value
__global__ void max_from_zero(const float* x, float* out, int cols) {
    x += blockIdx.x * cols;
    float m = 0;  // HERE
    for (int c = T; c < cols; c += 32) m = fmaxf(m, x[c]);  // HERE
    m = warp_max(m);
    if (T == 0) out[blockIdx.x] = m;
}

// call: grid=8 block=32 x=input[8x100] y=output[8x100] cols=100
// expect: x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-5)
// op: rmsnorm
// finds: This line takes a square root. If it took one over
__global__ void scale_upside_down(const float* x, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float q = 0;
    for (int c = T; c < cols; c += 32) q += x[c] * x[c];
    float scale = sqrtf(warp_sum(q) / cols + 1e-5f);  // HERE
    for (int c = T; c < cols; c += 32) y[c] = x[c] * scale;
}

// call: grid=8 block=32 x=input[8x100] y=output[8x100] cols=100
// expect: (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
// op: layernorm
// finds: This line divides. If it divided by one more
__global__ void mean_of_one_less(const float* x, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float s = 0, q = 0;
    for (int c = T; c < cols; c += 32) s += x[c];
    float mean = warp_sum(s) / (cols - 1);  // HERE
    for (int c = T; c < cols; c += 32) q += (x[c] - mean) * (x[c] - mean);
    float scale = rsqrtf(warp_sum(q) / cols + 1e-5f);
    for (int c = T; c < cols; c += 32) y[c] = (x[c] - mean) * scale;
}

// call: grid=4 block=96 x=input[4x96] y=output[4x96]
// expect: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
// op: softmax
// finds: never reach the total
__global__ void softmax_tree_of_96(const float* x, float* y) {
    __shared__ float s[96];
    float e = s[T] = expf(x[I]);
    __syncthreads();
    for (int h = 48; h; h /= 2) { if (T < h) s[T] += s[T + h]; __syncthreads(); }  // HERE
    y[I] = e / s[0];
}

// call: grid=3x2 block=16x16 in=input[32x48] out=output[48x32] w=48 h=32
// expect: in.T
// finds: depends on in[1, 0], but that never gets there. It gets as far as tile[1][0]
__global__ void tile_not_turned(const float* in, float* out, int w, int h) {
    __shared__ float tile[16][16];
    tile[threadIdx.y][T] = in[ROW * w + I];
    __syncthreads();
    float v = tile[threadIdx.y][T];  // HERE
    out[(blockIdx.x * 16 + threadIdx.y) * h + blockIdx.y * 16 + T] = v;
}

// call: grid=2x2 block=16x16 A=input[32x32] B=input[32x32] C=output[32x32] N=32
// expect: A @ B
// finds: depends on B[1, 0], but that never gets there
__global__ void product_skips_row_length(const float* A, const float* B, float* C, int N) {
    float s = 0;
    for (int k = 0; k < N; k++) s += A[ROW * N + k] * B[k + I];  // HERE
    C[ROW * N + I] = s;
}

// call: grid=2x2 block=16x16 A=input[32x32] B=input[32x32] C=output[32x32] N=32
// expect: A @ B
// finds: depends on A[0, 0], but that never gets there
__global__ void tiled_product_assigns(const float* A, const float* B, float* C, int N) {
    __shared__ float a[16][16], b[16][16];
    int y = threadIdx.y;
    float s = 0;
    for (int t = 0; t < N; t += 16) {
        a[y][T] = A[ROW * N + t + T];
        b[y][T] = B[(t + y) * N + I];
        __syncthreads();
        for (int k = 0; k < 16; k++) s = a[y][k] * b[k][T];  // HERE
        __syncthreads();
    }
    C[ROW * N + I] = s;
}

// call: grid=1 block=7 x=input[8x20] out=output[7] cols=20
// expect: x[:7].sum(axis=1)
// finds: reads x[1, 0], and that goes into out[0]
__global__ void one_too_far(const float* x, float* out, int cols) {
    float s = 0;
    for (int c = 0; c <= cols; c++) s += x[T * cols + c];  // HERE
    out[T] = s;
}

// call: grid=4 block=32 a=input[128] b=input[128] out=output[1]
// expect: ((a - b) ** 2).sum()
// finds: This line adds two values. If it subtracted one from the other
__global__ void sum_for_difference(const float* a, const float* b, float* out) {
    float d = a[I] + b[I];  // HERE
    float s = warp_sum(d * d);
    if (T == 0) atomicAdd(out, s);
}

// call: grid=4 block=32 x=input[128]:digits bins=output[10]
// expect: np.bincount(x, minlength=10)
// op: histogram
// finds: nothing reads that cell again
__global__ void half_of_the_bins(const int* x, int* bins) {
    __shared__ int s[10];
    if (T < 10) s[T] = 0;
    __syncthreads();
    atomicAdd(&s[x[I]], 1);
    __syncthreads();
    if (T < 5) atomicAdd(&bins[T], s[T]);  // HERE
}

// call: grid=8 block=32 x=input[8x32] out=output[8]
// expect: np.abs(x).sum(axis=1)
// finds: It takes part in the shuffle on this line
__global__ void shuffle_assigns(const float* x, float* out) {
    float s = fabsf(x[I]);
    for (int d = 16; d; d /= 2) s = __shfl_down_sync(~0u, s, d);  // HERE
    if (T == 0) out[blockIdx.x] = s;
}

// call: grid=2 block=64 x=input[2x64] out=output[2]
// expect: x.max(axis=1)
// finds: This line compares two values. If it compared them the other way round
__global__ void comparison_reversed(const float* x, float* out) {
    __shared__ float s[64];
    s[T] = x[I];
    for (int h = 32; h; h /= 2) {
        __syncthreads();
        if (T < h && s[T + h] < s[T])  // HERE
            s[T] = s[T + h];
    }
    if (T == 0) out[blockIdx.x] = s[0];
}

// call: grid=1 block=8 x=input[8x10] out=output[8]
// expect: np.log(np.exp(x).sum(axis=1))
// finds: has the constant 1 in it
__global__ void sum_from_one(const float* x, float* out) {
    float s = 1;
    for (int c = 0; c < 10; c++) s += expf(x[T * 10 + c]);  // HERE
    out[T] = logf(s);
}

// call: grid=4 block=32 x=input[128]:digits bins=output[10]
// expect: np.bincount(x, minlength=10)
// op: histogram
// finds: The constant 1 enters on this line and is added to the answer 40 times
__global__ void bins_start_at_one(const int* x, int* bins) {
    __shared__ int s[10];
    if (T < 10) s[T] = 1;  // HERE
    __syncthreads();
    atomicAdd(&s[x[I]], 1);
    __syncthreads();
    if (T < 10) atomicAdd(&bins[T], s[T]);
}

// call: grid=4 block=32 x=input[4x32] out=output[4]
// expect: x.sum(axis=1)
// finds: The answer is never written
__global__ void nobody_stores(const float* x, float* out) {
    float s = warp_sum(x[I]);
    if (T == blockDim.x) out[blockIdx.x] = s;  // HERE
}

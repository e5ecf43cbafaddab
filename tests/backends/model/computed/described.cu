// Kernels as learners write them, right and slightly wrong, each with what must be said of it.

// call: grid=8 block=128 a=2.5 x=input[1000] y=input[1000] n=1000
// says: y[i] becomes a * x[i] + y[i].
// formula: a * x + y
__global__ void saxpy(float a, const float* x, float* y, int n) {
    if (I < n) y[I] = a * x[I] + y[I];
}

// call: grid=7 block=128 a=input[1000] b=input[1000] c=output[1000] n=1000
// says: c[i] is a[i] + b[i]. c[896:1000] is never written. a[896:1000] is never read. b[896:1000] is
// says: never read.
// formula: a[:896] + b[:896]
__global__ void add_short_grid(const float* a, const float* b, float* c, int n) {
    if (I < n) c[I] = a[I] + b[I];
}

// call: grid=4 block=64 x=input[10x20] y=output[200] n=200
// says: y[r, c] is max(x[r, c], 0). Here `y` is indexed as 10x20.
// formula: np.maximum(x, 0)
__global__ void relu(const float* x, float* y, int n) {
    if (I < n) y[I] = x[I] > 0 ? x[I] : 0;
}

// call: grid=4 block=64 x=input[200] y=output[200] n=200
// says: y[i] is 0.5 * x[i] * (tanh(0.7978846 * (x[i] + 0.044715 * x[i] ** 3)) + 1).
// formula: 0.5 * x * (np.tanh(0.7978846 * (x + 0.044715 * x ** 3)) + 1)
__global__ void gelu(const float* x, float* y, int n) {
    if (I < n) y[I] = 0.5f * x[I] * (1 + tanhf(0.7978846f * (x[I] + 0.044715f * x[I] * x[I] * x[I])));
}

// call: grid=4 block=64 x=input[200] y=output[200] n=200
// says: y[i] is 0.5 * x[i] * (erf(x[i] / 1.414214) + 1).
// formula: 0.5 * x * (np.erf(x / 1.414214) + 1)
__global__ void exact_gelu(const float* x, float* y, int n) {
    if (I < n) y[I] = 0.5f * x[I] * (1 + erff(x[I] / sqrtf(2)));
}

// call: grid=4 block=64 x=input[200] y=output[200] n=200
// says: y[i] is 1 / (exp(-x[i]) + 1).
// formula: 1 / (np.exp(-x) + 1)
__global__ void sigmoid(const double* x, double* y, int n) {
    if (I < n) y[I] = 1 / (1 + exp(-x[I]));
}

// call: grid=4 block=64 x=input[200] y=output[200] alpha=0.3 n=200
// says: y[i] is x[i] if x[i] > 0 else alpha * expm1(x[i]).
// formula: np.where(x > 0, x, alpha * np.expm1(x))
__global__ void elu(const float* x, float* y, float alpha, int n) {
    if (I >= n) return;
    if (x[I] > 0) y[I] = x[I];
    else y[I] = alpha * (expf(x[I]) - 1);
}

// call: grid=4 block=64 x=input[200] y=output[200] n=200
// says: y[i] is sin(x[i]) + log(x[i]) * x[i] ** 1.5.
// formula: np.sin(x) + np.log(x) * x ** 1.5
__global__ void wave(const float* x, float* y, int n) {
    if (I < n) y[I] = sinf(x[I]) + logf(x[I]) * powf(x[I], 1.5f);
}

// call: grid=4 block=64 x=input[200] keep=input[200]:ties y=output[200] n=200
// says: y[i] is x[i] if keep[i] >= 2 else 0.
// formula: np.where(keep >= 2, x, 0)
__global__ void masked_copy(const float* x, const int* keep, float* y, int n) {
    if (I < n && keep[I] > 1) y[I] = x[I];
}

// call: grid=4 block=64 rgb=input[200x3] gray=output[200] n=200
// says: gray[r] is trunc((rgb[r, 0] + rgb[r, 1] + rgb[r, 2]) / 3).
// formula: np.trunc((rgb[:, 0] + rgb[:, 1] + rgb[:, 2]) / 3)
__global__ void to_gray(const uchar* rgb, uchar* gray, int n) {
    if (I < n) gray[I] = (rgb[3 * I] + rgb[3 * I + 1] + rgb[3 * I + 2]) / 3;
}

// call: grid=2 block=64 a=input[256] b=input[256] c=output[256]
// says: c[i] is a[i] + b[i].
// formula: a + b
__global__ void add_pairs(const __half* a, const __half* b, __half* c) {
    ((__half2*)c)[I] = __hadd2(((__half2*)a)[I], ((__half2*)b)[I]);
}

// call: grid=8 block=128 guess=input[1000] truth=input[1000] loss=output[1] n=1000
// says: loss[0] is the mean of (guess[0:1000] - truth[0:1000]) ** 2.
// formula: ((guess - truth) ** 2).mean()
__global__ void squared_error(const float* guess, const float* truth, float* loss, int n) {
    float d = I < n ? guess[I] - truth[I] : 0;
    float s = warp_sum(d * d);
    if (T % 32 == 0) atomicAdd(loss, s / n);
}

// call: grid=8 block=128 x=input[1000] count=output[1] n=1000
// says: count[0] is the number of k in 0:1000 for which x[k] > 1.
// formula: (x > 1).sum()
__global__ void count_above(const float* x, int* count, int n) {
    if (I < n && x[I] > 1) atomicAdd(count, 1);
}

// call: grid=1 block=32 x=input[300] out=output[1] n=300
// says: out[0] is the sum of max(x[0:300], 0).
// formula: np.maximum(x, 0).sum()
__global__ void sum_of_positives(const double* x, double* out, int n) {
    double s = 0;
    for (int i = T; i < n; i += 32) if (x[i] > 0) s += x[i];
    s = warp_sum(s);
    if (T == 0) *out = s;
}

// call: grid=8 block=32 in=input[8x100] out=output[8] B=8 NT=100
// says: out[r] is the sum of in[r, 0:32]. Columns 32 to 99 of `in` are never read.
// formula: in[:, :32].sum(axis=1)
__global__ void one_warp_of_each_row(const float* in, float* out, int B, int NT) {
    float s = T < NT ? in[blockIdx.x * NT + T] : 0.0f;
    for (int d = 16; d; d >>= 1) s += __shfl_down_sync(~0u, s, d);
    if (T == 0) out[blockIdx.x] = s;
}

// call: grid=2 block=32 x=input[30x50] out=output[50] rows=30 cols=50
// says: out[c] is the mean of x[0:30, c].
// formula: x.mean(axis=0)
__global__ void column_means(const float* x, float* out, int rows, int cols) {
    if (I >= cols) return;
    float s = 0;
    for (int r = 0; r < rows; r++) s += x[r * cols + I];
    out[I] = s / rows;
}

// call: grid=8 block=128 x=input[1000] out=output[8] n=1000
// says: out[i] is the max of x[128 * i : 128 * i + 128]. Terms that would need a cell outside `x` are
// says: left out.
// formula: np.where(128 * np.arange(8)[:, None] + np.arange(128) < 1000, np.pad(x, (0, 24)).reshape(8,
// formula: 128), -np.inf).max(axis=1)
__global__ void block_maxima(const float* x, float* out, int n) {
    __shared__ float s[128];
    s[T] = I < n ? x[I] : -INFINITY;
    __syncthreads();
    for (int h = 64; h; h /= 2) {
        if (T < h && s[T + h] > s[T]) s[T] = s[T + h];
        __syncthreads();
    }
    if (T == 0) out[blockIdx.x] = s[0];
}

// call: grid=3 block=32 x=input[1000] out=output[3] n=1000
// says: out[i] is the sum of x[32 * i + 96 * k + m] for k in 0:11 and m in 0:32. Cells outside `x` count
// says: as 0.
// formula: np.pad(x, (0, 56)).reshape(11, 3, 32).sum(axis=(0, 2))
__global__ void strided_partials(const float* x, float* out, int n) {
    float s = 0;
    for (int i = I; i < n; i += 96) s += x[i];
    s = warp_sum(s);
    if (T == 0) out[blockIdx.x] = s;
}

// call: grid=4 block=64 x=input[200] low=output[1]:1000 high=output[1] n=200
// says: low[0] is min(min(x[0:200]), 1000). high[0] is max(max(x[0:200]), 0).
// formula: np.minimum(x.min(), 1000), np.maximum(x.max(), 0)
__global__ void extremes(const int* x, int* low, int* high, int n) {
    if (I < n) { atomicMin(low, x[I]); atomicMax(high, x[I]); }
}

// call: grid=8 block=32 x=input[8x100] y=output[800] cols=100
// says: y[r, c] is exp(x[r, c] - max(x[r, 0:100])) / sum(exp(x[r, 0:100] - max(x[r, 0:100]))). Here `y`
// says: is indexed as 8x100.
// formula: np.exp(x - x.max(axis=1)[:, None]) / np.exp(x - x.max(axis=1)[:, None]).sum(axis=1)[:, None]
__global__ void softmax(const float* x, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float m = -INFINITY, s = 0;
    for (int c = T; c < cols; c += 32) m = fmaxf(m, x[c]);
    m = warp_max(m);
    for (int c = T; c < cols; c += 32) s += expf(x[c] - m);
    s = warp_sum(s);
    for (int c = T; c < cols; c += 32) y[c] = expf(x[c] - m) / s;
}

// call: grid=8 block=32 x=input[8x100] y=output[8x100] cols=100
// says: y[r, c] is exp(x[r, c]) / sum(exp(x[r, 68:100])).
// formula: np.exp(x) / np.exp(x[:, 68:]).sum(axis=1)[:, None]
__global__ void total_overwritten(const float* x, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float s = 0;
    for (int c = T; c < cols; c += 32) s = expf(x[c]);
    s = warp_sum(s);
    for (int c = T; c < cols; c += 32) y[c] = expf(x[c]) / s;
}

// call: grid=8 block=32 x=input[8x100] w=input[100] b=input[100] y=output[8x100] cols=100
// says: y[r, c] is w[c] * ((x[r, c] - mean(x[r, 0:100])) / sqrt(sum((x[r, 0:100] - mean(x[r, 0:100])) **
// says: 2) / 99 + 1e-05)) + b[c].
// formula: w * ((x - x.mean(axis=1)[:, None]) / np.sqrt(((x - x.mean(axis=1)[:, None]) ** 2).sum(axis=1) /
// formula: 99 + 1e-05)[:, None]) + b
__global__ void layer_norm(const float* x, const float* w, const float* b, float* y, int cols) {
    x += blockIdx.x * cols; y += blockIdx.x * cols;
    float s = 0, q = 0;
    for (int c = T; c < cols; c += 32) s += x[c];
    float mean = warp_sum(s) / cols;
    for (int c = T; c < cols; c += 32) q += (x[c] - mean) * (x[c] - mean);
    float scale = rsqrtf(warp_sum(q) / (cols - 1) + 1e-5f);
    for (int c = T; c < cols; c += 32) y[c] = (x[c] - mean) * scale * w[c] + b[c];
}

// call: grid=1 block=32 x=input[8x10] label=input[8]:digits loss=output[8]
// says: loss[r] is log(sum(exp(x[r, 0:10]))) - x[label[r] + 10 * r]. Here `x` is indexed as a flat
// says: array.
// formula: np.log(np.exp(x).sum(axis=1)) - x.ravel()[label + 10 * np.arange(8)]
__global__ void cross_entropy(const float* x, const int* label, float* loss) {
    if (T >= 8) return;
    float s = 0;
    for (int c = 0; c < 10; c++) s += expf(x[T * 10 + c]);
    loss[T] = logf(s) - x[T * 10 + label[T]];
}

// call: grid=4 block=100 x=input[4x100] out=output[4] cols=100
// says: out[r] is sqrt(sum(x[r, 25 * k + 3 * m + p] ** 2 for k in 0:4, m in 0:8 and p in 0:2) / cols +
// says: 1e-05). 36 of the 100 columns of `x`, such as 2, 5 and 8, are read, but reach no output.
// formula: np.sqrt((x[np.arange(4)[:, None, None, None], 25 * np.arange(4)[:, None, None] + 3 *
// formula: np.arange(8)[:, None] + np.arange(2)] ** 2).sum(axis=(1, 2, 3)) / cols + 1e-05)
__global__ void rms_block_of_100(const float* x, float* out, int cols) {
    __shared__ float s[128];
    s[T] = x[blockIdx.x * cols + T] * x[blockIdx.x * cols + T];
    __syncthreads();
    for (int h = blockDim.x / 2; h; h /= 2) { if (T < h) s[T] += s[T + h]; __syncthreads(); }
    if (T == 0) out[blockIdx.x] = sqrtf(s[0] / cols + 1e-5f);
}

// call: grid=2x2 block=16x16 A=input[30x40] B=input[40x20] C=output[600] M=30 N=20 K=40
// says: C[r, c] is the sum of A[r, 0:40] * B[0:40, c]. Here `C` is indexed as 30x20.
// formula: A @ B
__global__ void tiled_product(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float a[16][16], b[16][16];
    int y = threadIdx.y;
    float s = 0;
    for (int t = 0; t < K; t += 16) {
        a[y][T] = ROW < M && t + T < K ? A[ROW * K + t + T] : 0;
        b[y][T] = I < N && t + y < K ? B[(t + y) * N + I] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) s += a[y][k] * b[k][T];
        __syncthreads();
    }
    if (ROW < M && I < N) C[ROW * N + I] = s;
}

// call: grid=2x2 block=16x16 A=input[30x40] B=input[20x40] C=input[30x20] alpha=2 beta=0.5
// says: C[r, c] becomes alpha * sum(A[r, 0:40] * B[c, 0:40]) + beta * C[r, c].
// formula: alpha * (A @ B.T) + beta * C
__global__ void gemm(const float* A, const float* B, float* C, float alpha, float beta) {
    if (ROW >= 30 || I >= 20) return;
    float s = 0;
    for (int k = 0; k < 40; k++) s += A[ROW * 40 + k] * B[I * 40 + k];
    C[ROW * 20 + I] = alpha * s + beta * C[ROW * 20 + I];
}

// call: grid=2x2 block=16x16 A=input[32x32] B=input[32x32] C=output[32x32] N=32
// says: C[r, c] is the sum of A[r, 0:32] * B[c : c + 32]. Here `B` is indexed as a flat array. 961 cells
// says: of `B`, such as B[1, 31], are never read.
// formula: A @ np.lib.stride_tricks.sliding_window_view(B.ravel(), 32)[:32].T
__global__ void product_skips_row_length(const float* A, const float* B, float* C, int N) {
    float s = 0;
    for (int k = 0; k < N; k++) s += A[ROW * N + k] * B[k + I];
    C[ROW * N + I] = s;
}

// call: grid=3x2 block=16x16 in=input[30x40] out=output[1200] w=40 h=30
// says: out[r, c] is in[c, r]. Here `out` is indexed as 40x30.
// formula: in.T
__global__ void transpose(const float* in, float* out, int w, int h) {
    if (I < w && ROW < h) out[I * h + ROW] = in[ROW * w + I];
}

// call: grid=3x2 block=16x16 in=input[32x48] out=output[1536] w=48 h=32
// says: out[i, j, l, n] is in[j + 16 * l, 16 * i + n]. Here `out` is indexed as 3x16x2x16.
// formula: np.lib.stride_tricks.sliding_window_view(in, (17, 16))[:, ::16, ::16].transpose(1, 0, 2, 3)
__global__ void tile_not_turned(const float* in, float* out, int w, int h) {
    out[(blockIdx.x * 16 + threadIdx.y) * h + blockIdx.y * 16 + T] = in[ROW * w + I];
}

// call: grid=2 block=64 x=input[100] y=output[100] n=100
// says: y[i] is x[99 - i].
// formula: x[::-1]
__global__ void reverse(const int* x, int* y, int n) {
    if (I < n) y[I] = x[n - 1 - I];
}

// call: grid=2x2 block=16x16 u=input[20x30] v=output[20x30]
// says: Where 1 <= r < 19 and 1 <= c < 29, v[r, c] is 0.25 * (u[r - 1, c] + u[r, c - 1] + u[r, c + 1] +
// says: u[r + 1, c]). The outermost cells of `v` are never written. 4 cells of `u`, such as u[0, 0], are
// says: never read.
// formula: np.pad(0.25 * (u[:18, 1:29] + u[1:19, :28] + u[1:19, 2:] + u[2:, 1:29]), 1)
__global__ void jacobi(const float* u, float* v) {
    int at = ROW * 30 + I;
    if (ROW > 0 && ROW < 19 && I > 0 && I < 29) v[at] = 0.25f * (u[at - 30] + u[at + 30] + u[at - 1] + u[at + 1]);
}

// call: grid=2 block=64 u=input[100] v=output[100] r=0.1 n=100
// says: Where 1 <= i < 99, v[i] is u[i] + r * (u[i - 1] + u[i + 1] - 2 * u[i]). Elsewhere, v[i] is u[i].
// formula: np.where((np.arange(100) >= 1) & (np.arange(100) <= 98), u + r * (np.pad(u, (1, 0))[:100] +
// formula: np.pad(u, (0, 1))[1:] - 2 * u), u)
__global__ void heat(const float* u, float* v, float r, int n) {
    if (I == 0 || I == n - 1) v[I] = u[I];
    else if (I < n) v[I] = u[I] + r * (u[I - 1] - 2 * u[I] + u[I + 1]);
}

// call: grid=2 block=64 x=input[100] y=output[100] n=100
// says: y[i] is the mean of x[i - 3 : i + 4]. For a cell outside `x`, it takes the nearest one inside.
// formula: np.lib.stride_tricks.sliding_window_view(np.pad(x, 3, 'edge'), 7).mean(axis=1)
__global__ void clamped_window(const float* x, float* y, int n) {
    float s = 0;
    for (int k = -3; k <= 3; k++) s += x[min(max(int(I) + k, 0), n - 1)];
    if (I < n) y[I] = s / 7;
}

// call: grid=2 block=64 x=input[100] y=output[100] n=100
// says: y[i] is x[i + 1] - x[i]. Indices wrap around at the ends of `x`.
// formula: np.pad(x, (0, 1), 'wrap')[1:] - x
__global__ void ring_difference(const float* x, float* y, int n) {
    if (I < n) y[I] = x[(I + 1) % n] - x[I];
}

// call: grid=2x2 block=16x16 image=input[20x30] w=input[3x3] out=output[600]
// says: out[r, c] is the sum of image[r - 1 : r + 2, c - 1 : c + 2] * w[0:3, 0:3]. Cells outside `image`
// says: count as 0. Here `out` is indexed as 20x30.
// formula: (np.lib.stride_tricks.sliding_window_view(np.pad(image, 1), (3, 3)) * w).sum(axis=(2, 3))
__global__ void convolution(const float* image, const float* w, float* out) {
    if (ROW >= 20 || I >= 30) return;
    float s = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            int r = ROW + i - 1, c = I + j - 1;
            if (r >= 0 && r < 20 && c >= 0 && c < 30) s += image[r * 30 + c] * w[i * 3 + j];
        }
    out[ROW * 30 + I] = s;
}

// call: grid=2x2 block=16x16 image=input[20x30] out=output[20x30]
// says: Where 1 <= r < 19 and 1 <= c < 29, out[r, c] is the mean of image[r - 1 : r + 2, c - 1 : c + 2].
// says: The other 96 cells that it writes follow another rule.
__global__ void blur(const float* image, float* out) {
    if (ROW >= 20 || I >= 30) return;
    float s = 0;
    int count = 0;
    for (int r = ROW - 1; r <= ROW + 1; r++)
        for (int c = int(I) - 1; c <= int(I) + 1; c++)
            if (r >= 0 && r < 20 && c >= 0 && c < 30) { s += image[r * 30 + c]; count++; }
    out[ROW * 30 + I] = s / count;
}

// call: grid=1 block=16x16 x=input[21x30] y=output[150]
// says: y[r, c] is the max of x[2 * r : 2 * r + 2, 2 * c : 2 * c + 2]. Here `y` is indexed as 10x15. Row
// says: 20 of `x` is never read.
// formula: np.lib.stride_tricks.sliding_window_view(x, (2, 2))[::2, ::2].max(axis=(2, 3))
__global__ void max_pool(const float* x, float* y) {
    const float* p = x + 2 * ROW * 30 + 2 * T;
    if (ROW < 10 && T < 15) y[ROW * 15 + T] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[30], p[31]));
}

// call: grid=93 block=32 x=input[100] w=input[8] y=output[100] taps=8
// says: y[i] is the sum of x[i : i + 8] * w[0:8]. y[93:100] is never written.
// formula: np.lib.stride_tricks.sliding_window_view(x, 8) @ w
__global__ void filter(const float* x, const float* w, float* y, int taps) {
    float v = warp_sum(T < taps ? x[blockIdx.x + T] * w[T] : 0);
    if (T == 0) y[blockIdx.x] = v;
}

// call: grid=4 block=32 x=input[128] y=output[128]
// says: y[r, c] is the sum of x[r, 0 : c + 1]. Here `y` and `x` are indexed as 4x32.
// formula: np.cumsum(x.reshape(4, 32), axis=1)
__global__ void scan_of_each_warp(const int* x, int* y) {
    int v = x[I];
    for (int d = 1; d < 32; d *= 2) { int u = __shfl_up_sync(~0u, v, d); if (T >= d) v += u; }
    y[I] = v;
}

// call: grid=1 block=1 x=input[50] y=output[50] n=50
// says: y[i] is the sum of x[0 : i]. x[49] is read, but reaches no output.
// formula: np.cumsum(x) - x
__global__ void exclusive_scan(const float* x, float* y, int n) {
    float s = 0;
    for (int i = 0; i < n; i++) { y[i] = s; s += x[i]; }
}

// call: grid=1 block=16x16 x=input[16x16] y=output[16x16]
// says: Where r >= c, y[r, c] is 0.125 * x[r, c]. Elsewhere, y[r, c] is -inf. 120 cells of `x`, such as
// says: x[0, 1], are never read.
// formula: np.where(np.arange(16)[:, None] - np.arange(16) >= 0, 0.125 * x, -np.inf)
__global__ void causal_mask(const float* x, float* y) {
    y[ROW * 16 + T] = T <= ROW ? x[ROW * 16 + T] * 0.125f : -INFINITY;
}

// call: grid=20 block=16 table=input[10x16] token=input[20]:digits out=output[320]
// says: out[r, c] is table[16 * token[r] + c]. Here `out` is indexed as 20x16. Here `table` is indexed
// says: as a flat array.
// formula: table.ravel()[(16 * token)[:, None] + np.arange(16)]
__global__ void embedding(const float* table, const int* token, float* out) {
    out[I] = table[token[blockIdx.x] * 16 + T];
}

// call: grid=4 block=64 x=input[200]:digits bins=output[16] n=200
// says: bins[i] is the number of k in 0:200 for which x[k] == i. The data that was tried reaches only
// says: bins 0 to 9.
// formula: np.bincount(x, minlength=10)
__global__ void histogram(const uchar* x, int* bins, int n) {
    __shared__ int s[16];
    if (T < 16) s[T] = 0;
    __syncthreads();
    if (I < n) atomicAdd(&s[x[I]], 1);
    __syncthreads();
    if (T < 16 && s[T] > 0) atomicAdd(&bins[T], s[T]);
}

// call: grid=4 block=64 x=input[200]:uniform w=input[200] bins=output[8] n=200
// says: bins[i] is the sum of w[k] over the k in 0:200 for which trunc(8 * x[k]) == i.
// formula: np.bincount(np.trunc(8 * x).astype(int), w, minlength=8)
__global__ void weighted_bins(const float* x, const float* w, float* bins, int n) {
    if (I < n) atomicAdd(&bins[int(x[I] * 8)], w[I]);
}

// call: grid=1 block=8 x=input[8x20] best=output[8]
// says: best[r] is the argmax of x[r, 0:20].
// formula: x.argmax(axis=1)
__global__ void row_argmax(const float* x, int* best) {
    float m = -INFINITY;
    int at = 0;
    for (int c = 0; c < 20; c++) if (x[T * 20 + c] > m) { m = x[T * 20 + c]; at = c; }
    best[T] = at;
}

// call: grid=1 block=32 x=input[32]:digits steps=output[32]
// says: What it writes to `steps` can depend on `x` only through its branches. This holds for the data
// says: that was tried: the data decides which way it goes on line 6.
__global__ void halvings(const int* x, int* steps) {
    int count = 0;
    for (int v = x[T]; v > 1; v = v % 2 ? 3 * v + 1 : v / 2) count++;
    steps[T] = count;
}

// call: grid=2 block=64 out=output[100] n=100
// says: out[i] is 2 * i + 1.
// formula: 2 * np.arange(100) + 1
__global__ void odd_numbers(int* out, int n) {
    if (I < n) out[I] = 2 * I + 1;
}

// call: grid=1 block=32 x=input[32] out=output[1]
// says: out[0] is made of all 32 values of `x` and memory that nothing has written.
__global__ void tile_never_cleared(const float* x, float* out) {
    __shared__ float s[32];
    s[T] += x[T];
    __syncthreads();
    float total = warp_sum(s[31 - T]);
    if (T == 0) *out = total;
}

// call: grid=2 block=64 x=input[100] y=output[98] n=100
// says: y[i] is x[i] + 2 * x[i + 1] + 3 * x[i + 2].
// formula: x[:98] + 2 * x[1:99] + 3 * x[2:]
__constant__ float weights[3] = {1, 2, 3};
__global__ void weights_in_constant_memory(const float* x, float* y, int n) {
    float s = 0;
    for (int k = 0; k < n / 33 && I < n - 2; k++) s += weights[k] * x[I + k];
    if (I < n - 2) y[I] = s;
}

// call: grid=600 block=128 x=input[76800] out=output[600]
// says: out[i] is x[128 * i] + x[128 * i + 127]. 75,600 cells of `x`, such as x[1], x[2] and x[3], are
// says: read, but reach no output.
// formula: x[::128] + x[127::128]
__global__ void ends_of_each_block(const float* x, float* out) {
    __shared__ float s[128];
    s[T] = x[I];
    __syncthreads();
    if (T == 0) out[blockIdx.x] = s[0] + s[127];
}

// call: grid=2 block=64 x=input[128] y=output[128] z=scratch[128]
// says: y[i] is 1 if x[i] > 2 else (0.25 * x[i] if x[i] <= 1 else 0.5).
// formula: np.where(x > 2, 1, np.where(x <= 1, 0.25 * x, 0.5))
__global__ void three_levels(const float* x, volatile float* y, float* z) {
    if (x[I] > 2) y[I] = 1;
    else if (x[I] > 1) y[I] = z[I] = 0.5f;
    else y[I] = x[I] / 4;
}

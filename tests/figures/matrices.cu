// Kernels that work on matrices and grids, and reduce nothing across threads.
#define T 8

__global__ void tiled_product(const float* A, const float* B, float* C, int n) {
    __shared__ float As[T][T];
    __shared__ float Bs[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * T + y, column = blockIdx.x * T + x;
    float sum = 0;
    for (int start = 0; start < n; start += T) {
        As[y][x] = row < n && start + x < n ? A[row * n + start + x] : 0;
        Bs[y][x] = column < n && start + y < n ? B[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < T; k++) sum += As[y][k] * Bs[k][x];
        __syncthreads();
    }
    if (row < n && column < n) C[row * n + column] = sum;
}

__global__ void naive_product(const float* A, const float* B, float* C, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n || column >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += A[row * n + k] * B[k * n + column];
    C[row * n + column] = sum;
}

__global__ void product_in_place(const float* A, const float* B, float* C, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n || column >= n) return;
    C[row * n + column] = 0;
    for (int k = 0; k < n; k++) C[row * n + column] += A[row * n + k] * B[k * n + column];
}

__global__ void scaled_product(const float* A, const float* B, float* C, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += A[row * n + k] * B[k * n + column];
    C[row * n + column] = 1.5f * sum + 0.5f * C[row * n + column];
}

__global__ void neighbours(const float* x, float* y, int n) {
    __shared__ float before[18], after[16];
    before[threadIdx.x + 1] = x[threadIdx.x];
    if (threadIdx.x == 0) before[0] = before[17] = 0;
    __syncthreads();
    after[threadIdx.x] = before[threadIdx.x] + before[threadIdx.x + 2];
    __syncthreads();
    y[threadIdx.x] = after[15 - threadIdx.x];
}

__global__ void matrix_times_vector(const float* A, const float* x, float* y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += A[row * n + k] * x[k];
    y[row] = sum;
}

__global__ void tiled_transpose(const float* in, float* out, int n) {
    __shared__ float tile[T][T + 1];
    int x = threadIdx.x, y = threadIdx.y;
    for (int j = 0; j < T; j += blockDim.y)
        tile[y + j][x] = in[(blockIdx.y * T + y + j) * n + blockIdx.x * T + x];
    __syncthreads();
    for (int j = 0; j < T; j += blockDim.y)
        out[(blockIdx.x * T + y + j) * n + blockIdx.y * T + x] = tile[x][y + j];
}

__global__ void naive_transpose(const float* in, float* out, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && column < n) out[column * n + row] = in[row * n + column];
}

__global__ void tiled_stencil(const float* in, float* out, int n) {
    __shared__ float tile[T + 2][T + 2];
    int x = threadIdx.x + 1, y = threadIdx.y + 1;
    int row = blockIdx.y * T + threadIdx.y, column = blockIdx.x * T + threadIdx.x, at = row * n + column;
    tile[y][x] = in[at];
    if (x == 1) tile[y][0] = column > 0 ? in[at - 1] : 0;
    if (x == T) tile[y][T + 1] = column < n - 1 ? in[at + 1] : 0;
    if (y == 1) tile[0][x] = row > 0 ? in[at - n] : 0;
    if (y == T) tile[T + 1][x] = row < n - 1 ? in[at + n] : 0;
    __syncthreads();
    out[at] = 0.25f * (tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1]);
}

__global__ void naive_stencil(const float* in, float* out, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    int at = row * n + column;
    if (row > 0 && column > 0 && row < n - 1 && column < n - 1)
        out[at] = in[at - n] + in[at + n] + in[at - 1] + in[at + 1] - 4 * in[at];
}

__global__ void stencil_3d(const float* in, float* out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z, at = (z * n + y) * n + x;
    if (min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1) out[at] = in[at - n * n] + in[at] + in[at + n * n];
}

__global__ void window_sum(const float* in, float* out, int n) {
    __shared__ float window[16 + 4];
    int t = threadIdx.x, at = blockIdx.x * 16 + t;
    window[t + 2] = in[at];
    if (t < 2) {
        window[t] = at >= 2 ? in[at - 2] : 0;
        window[t + 18] = at + 16 < n ? in[at + 16] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 5; k++) sum += window[t + k];
    out[at] = sum;
}

__global__ void filter(const float* in, const float* weights, float* out, int n) {
    __shared__ float window[16 + 2], w[3];
    int t = threadIdx.x, at = blockIdx.x * 16 + t;
    for (int k = t; k < 18; k += 16) window[k] = at - t + k < n ? in[at - t + k] : 0;
    if (t < 3) w[t] = weights[t];
    __syncthreads();
    out[at] = window[t] * w[0] + window[t + 1] * w[1] + window[t + 2] * w[2];
}

__global__ void add_matrices(const float* A, const float* B, float* C, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && column < n) C[row * n + column] = A[row * n + column] + B[row * n + column];
}

__global__ void saxpy(const float* x, float* y, int n) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) y[at] = 2.5f * x[at] + y[at];
}

__global__ void relu(const float* x, float* y, int n) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n) y[at] = fmaxf(x[at], 0);
}

__global__ void reverse(const float* x, float* y, int n) {
    __shared__ float held[16];
    held[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = held[15 - threadIdx.x];
}

__global__ void first_thread_adds(const float* x, float* total, int n) {
    __shared__ float held[8];
    held[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x) return;
    float sum = 0;
    for (int k = 0; k < blockDim.x; k++) sum += held[k];
    *total = sum;
}

__global__ void first_cell_gathers(const float* x, float* total, int n) {
    __shared__ float held[8];
    held[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x) return;
    for (int k = 1; k < blockDim.x; k++) held[0] += held[k];
    *total = held[0];
}

__global__ void rmsnorm(const float* x, float* y, int rows, int cols) {
    __shared__ float partial[128];
    const float* row = x + (size_t)blockIdx.x * cols;
    float squares = 0;
    for (int c = threadIdx.x; c < cols; c += 128) squares += row[c] * row[c];
    partial[threadIdx.x] = squares;
    __syncthreads();
    for (int s = 64; s > 0; s /= 2) {
        if (threadIdx.x < s) partial[threadIdx.x] += partial[threadIdx.x + s];
        __syncthreads();
    }
    float scale = 1.0f / sqrtf(partial[0] / cols + 1e-5f);
    for (int c = threadIdx.x; c < cols; c += 128) y[(size_t)blockIdx.x * cols + c] = row[c] * scale;
}

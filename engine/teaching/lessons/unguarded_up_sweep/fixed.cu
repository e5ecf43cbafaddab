__global__ void up_sweep(const float *values, float *partials, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x, width = 2 * blockDim.x;
    int i = blockIdx.x * width + 2 * t;
    cells[2 * t] = i < n ? values[i] : 0.0f;
    cells[2 * t + 1] = i + 1 < n ? values[i + 1] : 0.0f;
    __syncthreads();
    for (int stride = 1; stride < width; stride *= 2) {
        int right = 2 * stride * (t + 1) - 1;
        if (right < width) cells[right] += cells[right - stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = cells[width - 1];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
void launch(const float *values, float *partials, int n, int threads) {
    int width = 2 * threads, blocks = (n + width - 1) / width;
    up_sweep<<<blocks, threads, width * sizeof(float)>>>(values, partials, n);
}

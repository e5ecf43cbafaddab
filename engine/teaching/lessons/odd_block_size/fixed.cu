__global__ void block_sum(const float *values, float *partials, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? values[i] : 0.0f;
    __syncthreads();
    for (int count = blockDim.x; count > 1; count = (count + 1) / 2) {
        int stride = (count + 1) / 2;  // rounded up, so no cell is left behind
        if (t + stride < count) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = cells[0];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
void launch(const float *values, float *partials, int n, int threads) {
    int blocks = (n + threads - 1) / threads;
    block_sum<<<blocks, threads, threads * sizeof(float)>>>(values, partials, n);
}

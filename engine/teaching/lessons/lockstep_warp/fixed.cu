__global__ void block_sum(const float *values, float *partials, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? values[i] : 0.0f;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 32; stride /= 2) {
        if (t < stride) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t < 32) {
        for (int stride = 32; stride > 0; stride /= 2) {
            float mine = cells[t] + cells[t + stride];
            __syncwarp();  // every lane has read before any writes
            cells[t] = mine;
            __syncwarp();  // and has written before any reads again
        }
    }
    if (t == 0) partials[blockIdx.x] = cells[0];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
void launch(const float *values, float *partials, int n, int threads) {
    int blocks = (n + threads - 1) / threads;
    block_sum<<<blocks, threads, threads * sizeof(float)>>>(values, partials, n);
}

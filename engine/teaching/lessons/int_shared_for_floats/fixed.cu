__global__ void block_sum(const float *values, float *partials, int n) {
    extern __shared__ float cells[];  // the type of the values, not int
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? values[i] : 0.0f;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = cells[0];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
void launch(const float *values, float *partials, int n, int threads) {
    int blocks = (n + threads - 1) / threads;
    block_sum<<<blocks, threads, threads * sizeof(float)>>>(values, partials, n);
}

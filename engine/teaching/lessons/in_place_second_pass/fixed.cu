__global__ void block_sum(const float *values, float *partials, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? values[i] : 0.0f;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = cells[0];
}

// Two scratch arrays take turns, so no pass writes what it reads. Returns where the sum is.
const float *launch(const float *values, float *scratch[2], int n, int threads) {
    for (int pass = 0; n > 1; pass++) {
        int blocks = (n + threads - 1) / threads;
        float *results = scratch[pass % 2];
        block_sum<<<blocks, threads, threads * sizeof(float)>>>(values, results, n);
        values = results;
        n = blocks;
    }
    return values;
}

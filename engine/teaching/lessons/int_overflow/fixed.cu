// T is int in the first pass, and long long in the later ones.
template <typename T>
__global__ void block_sum(const T *values, long long *partials, int n) {
    extern __shared__ long long cells[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    cells[t] = i < n ? values[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) cells[t] += cells[t + stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = cells[0];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
template <typename T>
void launch(const T *values, long long *partials, int n, int threads) {
    int blocks = (n + threads - 1) / threads;
    block_sum<<<blocks, threads, threads * sizeof(long long)>>>(values, partials, n);
}

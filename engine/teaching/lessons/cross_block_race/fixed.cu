__global__ void sum_in_place(int *v, int *partials, int n) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        if (t % (2 * stride) == 0 && i + stride < n) v[i] += v[i + stride];
        __syncthreads();
    }
    if (t == 0) partials[blockIdx.x] = v[i];
}

// One pass: it leaves a result for each block. Repeat it on those until one is left.
void launch(int *v, int *partials, int n, int threads) {
    int blocks = (n + threads - 1) / threads;
    sum_in_place<<<blocks, threads>>>(v, partials, n);
}

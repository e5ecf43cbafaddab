__global__ void scan(const float *values, float *totals, int n) {
    extern __shared__ float cells[];
    int t = threadIdx.x;
    cells[t] = t < n ? values[t] : 0.0f;
    __syncthreads();
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        float left = t >= stride ? cells[t - stride] : 0.0f;
        __syncthreads();  // all have read, so all may write
        if (t >= stride) cells[t] += left;
        __syncthreads();
    }
    if (t < n) totals[t] = cells[t];
}

// One block, with a thread for each value.
void launch(const float *values, float *totals, int n, int threads) {
    scan<<<1, threads, threads * sizeof(float)>>>(values, totals, n);
}

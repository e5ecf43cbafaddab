__global__ void add_up(const float *values, float *total, int n) {
    __shared__ float cells[1024];
    int t = threadIdx.x;
    float mine = 0.0f;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
        mine += values[i];
    cells[t] = mine;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) cells[t] += cells[t + stride];
    }
    if (t == 0) atomicAdd(total, cells[0]);
}

void launch(const float *values, float *total, int n, int threads) {
    cudaMemset(total, 0, sizeof(float));
    int blocks = min((n - 1) / threads + 1, 1024);
    add_up<<<blocks, threads>>>(values, total, n);
}

__global__ void add_up(const float *values, float *total, int n) {
    __shared__ float cells[1024];
    int t = threadIdx.x;
    float mine = 0.0f;
    int first = blockIdx.x * blockDim.x * 32;
    for (int k = 0; k < 32; k++) {
        int i = first + k * blockDim.x + t;
        mine += i < n ? values[i] : 0.0f;
    }
    cells[t] = mine;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) cells[t] += cells[t + stride];
    }
    if (t == 0) atomicAdd(total, cells[0]);
}

void launch(const float *values, float *total, int n, int threads) {
    cudaMemset(total, 0, sizeof(float));
    int blocks = (n - 1) / (32 * threads) + 1;
    add_up<<<blocks, threads>>>(values, total, n);
}

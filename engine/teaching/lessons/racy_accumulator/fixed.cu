__global__ void tally(const float *values, float *totals) {
    __shared__ float cells[16];
    int t = threadIdx.y * 16 + threadIdx.x;
    float one = values[t];
    if (t < 16) cells[t] = 0.0f;
    __syncthreads();
    for (int w = 0; w < 16; w++) atomicAdd(&cells[w], one);
    __syncthreads();
    if (t < 16) totals[t] = cells[t];
}

void launch(const float *values, float *totals, int threads) {
    tally<<<1, dim3(16, threads / 16)>>>(values, totals);
}

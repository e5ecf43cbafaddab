__global__ void block_scan(const int* in, int* out, int n) {
    __shared__ int cells[2][512];
    int t = threadIdx.x, i = blockIdx.x * 512 + t, now = 0;
    cells[0][t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int s = 1; s < 512; s *= 2) {
        cells[1 - now][t] = cells[now][t] + (t >= s ? cells[now][t - s] : 0);
        now = 1 - now;
        __syncthreads();
    }
    if (i < n) out[i] = cells[now][t];
}

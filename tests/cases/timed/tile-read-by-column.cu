__global__ void total(const float* in, float* out, int n) {
    __shared__ volatile float tile[32][32];
    int t = threadIdx.x;
    float mine = 0;
    for (int first = blockIdx.x * 1024; first < n; first += gridDim.x * 1024) {
        for (int r = 0; r < 32; r++) tile[r][t] = first + r * 32 + t < n ? in[first + r * 32 + t] : 0.0f;
        __syncwarp();
        for (int c = 0; c < 32; c++) mine += tile[t][c];
        __syncwarp();
    }
    for (int s = 16; s > 0; s >>= 1) mine += __shfl_down_sync(0xffffffff, mine, s);
    if (t == 0) atomicAdd(out, mine);
}

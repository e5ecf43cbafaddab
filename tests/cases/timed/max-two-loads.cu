__global__ void block_max(const float* in, float* out, int n) {
    extern __shared__ float best[];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x * 2 + t;
    float mine = i < n ? in[i] : -INFINITY;
    if (i + blockDim.x < n) mine = fmaxf(mine, in[i + blockDim.x]);
    best[t] = mine;
    __syncthreads();
    for (unsigned s = blockDim.x / 2; s >= 32; s >>= 1) {
        if (t < s) best[t] = mine = fmaxf(mine, best[t + s]);
        __syncthreads();
    }
    if (t < 32) {
        for (int s = 16; s > 0; s >>= 1) mine = fmaxf(mine, __shfl_down_sync(0xffffffff, mine, s));
        if (t == 0) out[blockIdx.x] = mine;
    }
}

__global__ void softmax_rows(float* y, const float* x, int rows, int cols) {
    extern __shared__ float red[];
    int t = threadIdx.x;
    const float* in = x + blockIdx.x * cols;
    float m = -INFINITY;
    for (int c = t; c < cols; c += blockDim.x) m = fmaxf(m, in[c]);
    red[t] = m;
    for (int s = blockDim.x / 2; s >= 1; s /= 2) {
        __syncthreads();
        if (t < s) red[t] = fmaxf(red[t], red[t + s]);
    }
    __syncthreads();
    float top = red[0];
    float z = 0.f;
    for (int c = t; c < cols; c += blockDim.x) z += expf(in[c] - top);
    red[t] = z;
    for (int s = blockDim.x / 2; s >= 1; s /= 2) {
        __syncthreads();
        if (t < s) red[t] += red[t + s];
    }
    for (int c = t; c < cols; c += blockDim.x) y[blockIdx.x * cols + c] = expf(in[c] - top) / red[0];
}

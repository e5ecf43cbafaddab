__global__ void variance(const float *values, float *result, int n) {
    __shared__ float sums[1024], squares[1024];
    int t = threadIdx.x;
    float value = t < n ? values[t] : 0.0f;
    sums[t] = value;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) sums[t] += sums[t + stride];
        __syncthreads();
    }
    float distance = t < n ? value - sums[0] / n : 0.0f;  // subtract first, and square what is left
    squares[t] = distance * distance;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) squares[t] += squares[t + stride];
        __syncthreads();
    }
    if (t == 0) *result = squares[0] / n;
}

// One block, with a thread for each value.
void launch(const float *values, float *result, int n, int threads) {
    variance<<<1, threads>>>(values, result, n);
}

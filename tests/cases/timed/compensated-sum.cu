__global__ void careful_total(const float* in, float* out, int n) {
    float sum = 0, lost = 0;
    for (int i = threadIdx.x; i < n; i += 32) {
        float y = in[i] - lost, next = sum + y;
        lost = (next - sum) - y;
        sum = next;
    }
    for (int s = 16; s > 0; s >>= 1) sum += __shfl_down_sync(0xffffffff, sum, s);
    if (threadIdx.x == 0) *out = sum;
}

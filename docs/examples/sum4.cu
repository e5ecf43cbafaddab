__global__ void sum4(const float* in, float* out) {
    __shared__ float s[4];
    int t = threadIdx.x;
    s[t] = in[t];
    for (int stride = 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) s[t] += s[t + stride];
    }
    if (t == 0) *out = s[0];
}
int main() {
    float *in, *out;
    cudaMalloc(&in, 4 * sizeof(float));
    cudaMalloc(&out, sizeof(float));
    sum4<<<1, 4>>>(in, out);
}

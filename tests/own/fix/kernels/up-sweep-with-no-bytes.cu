__global__ void k(const float* in, float* out, int n) {
  extern __shared__ float s[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  for (int d = 1; d < blockDim.x; d *= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * d - 1;
    s[at] += s[at - d];
  }
  __syncthreads();
  if (t == 0) out[blockIdx.x] = s[blockDim.x - 1];
}

void run(const float* in, float* out, int n, cudaStream_t stream) {
  dim3 block(64);
  k<<<(n + block.x - 1) / block.x, block>>>(in, out, n);
}

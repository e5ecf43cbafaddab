__global__ void k(const double* in, double* out, int n) {
  extern __shared__ double s[];
  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) {
    s[t] = in[i];
  }
  __syncthreads();
  // halve each time
  for (unsigned h = blockDim.x / 2; h > 0; h >>= 1) {
    if (t < h) {
      s[t] += s[t + h];
      __syncthreads();
    }
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void k(const float* in, float* out, int rows, int cols) {
  int r = blockIdx.x, c = threadIdx.x;
  float v = in[r * cols + c];
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  if (c == 0) out[r] = v;
}

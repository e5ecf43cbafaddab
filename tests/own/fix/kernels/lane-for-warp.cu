__global__ void k(const float* in, float* out, int n) {
  __shared__ float each[2];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i < n ? in[i] : 0;
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  if (lane == 0) each[lane] = v;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = each[0] + each[1];
}

__global__ void k(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) *out = 0;
  if (i < n) atomicAdd(out, in[i]);
}

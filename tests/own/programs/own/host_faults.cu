// Each launch has one fault in its host code. All run first without it, and then with it.
#include <cstdio>

constexpr int N = 128, THREADS = 64, BYTES = THREADS * sizeof(float);

__global__ void total(const float *x, float *out)
{
  extern __shared__ float cell[];
  const int t = threadIdx.x;
  cell[t] = x[blockIdx.x * blockDim.x + t];  // loads
  __syncthreads();
  for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
    if (t < gap) cell[t] += cell[t + gap];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, cell[0]);  // adds
}

float *data(int count = N)
{
  float host[N], *x;
  for (int i = 0; i < N; ++i) host[i] = i;
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, count * sizeof(float), cudaMemcpyHostToDevice);  // copies half
  return x;
}

float *result(bool zeroed = true)
{
  float *out;
  cudaMalloc(&out, sizeof(float));  // not zeroed
  if (zeroed) cudaMemset(out, 0, sizeof(float));
  return out;
}

void print(const float *out)
{
  float host = 0;
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g ", host);
}

void launches(bool mended)
{
  float *out = result();
  total<<<2, THREADS, mended ? BYTES : 0>>>(data(), out);  // no size
  print(out);

  total<<<2, THREADS, BYTES>>>(data(mended ? N : N / 2), out = result());
  print(out);

  total<<<2, THREADS, BYTES>>>(data(), out = result(mended));
  print(out);

  total<<<2, mended ? THREADS : 2048, BYTES>>>(data(), out = result());  // fails
  print(out);
}

int main()
{
  launches(true);
  launches(false);
}

#pragma once

template <typename T, int Width> __global__ void tree(const T *__restrict__ values, T *total)
{
  __shared__ T cell[Width];
  const int t = threadIdx.x;
  cell[t] = values[blockIdx.x * Width + t];
  for (int half = Width / 2; half > 0; half /= 2) {
    if (Width != RACY_WIDTH) __syncthreads();
    if (t < half) cell[t] += cell[t + half];  // races
  }
  if (t == 0) atomicAdd(total, cell[0]);
}

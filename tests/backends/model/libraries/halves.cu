// Each kernel adds up 2,048 values with 2 blocks of 128 threads. Its name starts with their type.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KERNEL(name, T) extern "C" __global__ void name(const T* in, float* out)
#define ME (blockIdx.x * 128 + threadIdx.x)
typedef __nv_bfloat16 bf16;
typedef __nv_bfloat162 bf162;

template <class T> struct alignas(16) Wide { T at[16 / sizeof(T)]; };

template <class T> __device__ float streamed(const T* in) {
  Wide<T> wide;
  *reinterpret_cast<int4*>(&wide) = __ldcs(reinterpret_cast<const int4*>(in) + ME);
  float total = 0;
  for (int k = 0; k < 8; k++) total += (float)wide.at[k];
  return total;
}
KERNEL(float16_streamed, half) { atomicAdd(out, streamed(in)); }
KERNEL(bfloat16_streamed, bf16) { atomicAdd(out, streamed(in)); }

template <class Pair> __device__ Pair four_pairs(const void* in) {
  const float4 wide = __ldg(static_cast<const float4*>(in) + ME);
  const Pair* pairs = reinterpret_cast<const Pair*>(&wide);
  return __hadd2(__hadd2(pairs[0], pairs[1]), __hadd2(pairs[2], pairs[3]));
}
KERNEL(float16_pairs_shuffled, half) {
  half2 v = four_pairs<half2>(in);
  for (int d = 16; d; d /= 2) v = __hadd2(v, __shfl_down_sync(~0u, v, d));
  if (threadIdx.x % 32 == 0) atomicAdd(out, __low2float(v) + __high2float(v));
}
KERNEL(bfloat16_pairs_shuffled, bf16) {
  bf162 v = four_pairs<bf162>(in);
  v = __hadd2(v, __shfl_xor_sync(~0u, __lowhigh2highlow(v), 1));
  const float2 both = __bfloat1622float2(v);
  if (threadIdx.x % 2 == 0) atomicAdd(out, both.x + both.y);
}
KERNEL(float16_pairs_in_a_tile, half) {
  __shared__ half2 tile[128];
  const int t = threadIdx.x;
  tile[t] = four_pairs<half2>(in);
  __syncthreads();
  for (int d = 64; d >= 4; d /= 2) {
    if (t < d) tile[t] += tile[t + d];
    __syncthreads();
  }
  if (t < 8) atomicAdd(out, __half2float(reinterpret_cast<half*>(tile)[t]));
}
KERNEL(float16_one_at_a_time, half) {
  half v = __float2half(0);
  for (int i = ME; i < 2048; i += 256) v = __hfma(in[i], __float2half(1), v);
  for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0) atomicAdd(out, __half2float(v));
}
__device__ half2 totals[256];
KERNEL(float16_atomic_pairs, half) {
  for (int k = 0; k < 4; k++) atomicAdd(totals + ME, reinterpret_cast<const half2*>(in)[4 * ME + k]);
  atomicAdd(out, __low2float(totals[ME]) + __high2float(totals[ME]));
}
KERNEL(float16_repacked, half) {
  __shared__ half2 tile[128];
  const float2 v = __half22float2(four_pairs<half2>(in));
  tile[threadIdx.x] = __floats2half2_rn(v.x, v.y);
  __syncthreads();
  atomicAdd(out, (float)tile[127 - threadIdx.x].x + (float)tile[threadIdx.x].y);
}
KERNEL(uint8_by_shifts, unsigned char) {
  const unsigned long long word = reinterpret_cast<const unsigned long long*>(in)[ME];
  int total = 0;
  for (int k = 0; k < 8; k++) total += word >> 8 * k & 255;
  atomicAdd(out, total);
}
KERNEL(uint8_by_dot_product, unsigned char) {
  const uint2 words = reinterpret_cast<const uint2*>(in)[ME];
  atomicAdd(out, __dp4a(words.x, 0x01010101u, __dp4a(words.y, 0x01010101u, 0u)));
}
KERNEL(int32_packed_by_hand, int) {
  __shared__ unsigned long long tile[128];
  const int4 a = __ldca(reinterpret_cast<const int4*>(in) + 2 * ME);
  const int4 b = __ldcg(reinterpret_cast<const int4*>(in) + 2 * ME + 1);
  tile[threadIdx.x] = (unsigned long long)(a.x + a.y + a.z + a.w) << 32 | (unsigned)(b.x + b.y + b.z + b.w);
  __syncthreads();
  const unsigned long long both = __shfl_xor_sync(~0u, tile[127 - threadIdx.x], 1);
  atomicAdd(out, (int)(both >> 32) + (int)both);
}

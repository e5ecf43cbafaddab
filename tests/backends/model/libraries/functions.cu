// Each kernel adds up 2,048 values with 2 blocks of 128 threads, each by way of a function and its inverse.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KERNEL(name, T, undone) extern "C" __global__ void name(const T* in, float* out) { \
  for (int i = blockIdx.x * 128 + threadIdx.x; i < 2048; i += 256) { const T x = in[i]; atomicAdd(out, rintf(undone)); } }

KERNEL(float32_exp_and_log, float, logf(expf(x)))
KERNEL(float32_fast_exp_and_log, float, __logf(__expf(x)))
KERNEL(float32_roots, float, __fdividef(1.f, rsqrtf(x * x)))
KERNEL(float32_power, float, sqrtf(powf(x, 2.f)))
KERNEL(float32_tanh, float, 16 * atanhf(tanhf(x / 16)))
KERNEL(float32_sine, float, 8 * asinf(sinf(x / 8)))
KERNEL(float32_erf, float, 8 * erfinvf(erff(x / 8)))
KERNEL(float64_exp_and_log, double, log(exp(x)))
KERNEL(float64_power, double, 1 / rsqrt(pow(x, 2.0)))
KERNEL(float16_exp_and_log, half, (float)hlog(hexp(x)))
KERNEL(bfloat16_roots, __nv_bfloat16, (float)hsqrt(__hdiv(__hmul(x, x), __float2bfloat16(1))))

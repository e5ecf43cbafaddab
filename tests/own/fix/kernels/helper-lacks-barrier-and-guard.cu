#include <cuda_runtime.h>
#define BLOCK_DIM 256

/* Two sums in one kernel share one helper. */
__device__ float block_reduce(float val)
{
	__shared__ float warp_sums[32];
	const int lane_id = threadIdx.x & 31;
	const int warp_id = threadIdx.x >> 5;
	for (int mask = 16; mask >= 1; mask >>= 1)
		val += __shfl_xor_sync(0xFFFFFFFF, val, mask);
	if (lane_id == 0)
		warp_sums[warp_id] = val;
	val = warp_sums[lane_id];
	for (int mask = 16; mask >= 1; mask >>= 1)
		val += __shfl_xor_sync(0xFFFFFFFF, val, mask);
	return val;
}

__global__ void total_kernel(float *__restrict__ result, const float *__restrict__ data, size_t length)
{
	float acc = 0.0f;
	for (size_t idx = blockIdx.x * (size_t)BLOCK_DIM + threadIdx.x; idx < length; idx += gridDim.x * BLOCK_DIM)
		acc += data[idx];
	acc = block_reduce(acc);
	if (threadIdx.x == 0)
		atomicAdd(result, acc);
}

// Each kernel adds up 2,048 values with 2 blocks of 128 threads. Its name starts with their type.
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#define KERNEL(name, T) extern "C" __global__ void name(const T* in, float* out)
using namespace cub;

template <BlockLoadAlgorithm How, class T> __device__ void load(const T* in, T (&items)[8]) {
  __shared__ typename BlockLoad<T, 128, 8, How>::TempStorage room;
  BlockLoad<T, 128, 8, How>(room).Load(in + blockIdx.x * 1024, items);
}
template <BlockLoadAlgorithm Load, BlockReduceAlgorithm How, class T> __device__ void reduce(const T* in, float* out) {
  __shared__ typename BlockReduce<T, 128, How>::TempStorage room;
  T items[8];
  load<Load>(in, items);
  const T total = BlockReduce<T, 128, How>(room).Sum(items);
  if (threadIdx.x == 0) atomicAdd(out, (float)total);
}
KERNEL(float32_by_warps, float) { reduce<BLOCK_LOAD_VECTORIZE, BLOCK_REDUCE_WARP_REDUCTIONS>(in, out); }
KERNEL(int32_by_warps, int) { reduce<BLOCK_LOAD_STRIPED, BLOCK_REDUCE_WARP_REDUCTIONS>(in, out); }
KERNEL(int64_raking, long long) { reduce<BLOCK_LOAD_TRANSPOSE, BLOCK_REDUCE_RAKING>(in, out); }
KERNEL(int32_commutative, int) { reduce<BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(in, out); }

template <BlockScanAlgorithm How, class T> __device__ void scan(const T* in, float* out) {
  __shared__ typename BlockScan<T, 128, How>::TempStorage room;
  __shared__ typename BlockStore<T, 128, 8, BLOCK_STORE_WARP_TRANSPOSE>::TempStorage exchange;
  __shared__ T sums[1024];
  T items[8];
  load<BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>(in, items);
  BlockScan<T, 128, How>(room).InclusiveSum(items, items);
  BlockStore<T, 128, 8, BLOCK_STORE_WARP_TRANSPOSE>(exchange).Store(sums, items);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, (float)sums[1023]);
}
KERNEL(float32_scan_raking, float) { scan<BLOCK_SCAN_RAKING>(in, out); }
KERNEL(int32_scan_memoized, int) { scan<BLOCK_SCAN_RAKING_MEMOIZE>(in, out); }
KERNEL(int64_scan_by_warps, long long) { scan<BLOCK_SCAN_WARP_SCANS>(in, out); }

KERNEL(float32_short_warps, float) {
  __shared__ WarpReduce<float, 7>::TempStorage room[4];
  __shared__ WarpScan<float, 8>::TempStorage other[16];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  float v = 0, before;
  if (lane < 7) {
    for (int i = lane; i < 255; i += 7) v += in[blockIdx.x * 1024 + warp * 256 + i];
    v = WarpReduce<float, 7>(room[warp]).Sum(v);
  }
  v = lane == 0 ? v : lane == 1 ? in[blockIdx.x * 1024 + warp * 256 + 255] : 0;
  WarpScan<float, 8>(other[threadIdx.x / 8]).ExclusiveSum(v, before);
  if (lane == 2) atomicAdd(out, before);
}
KERNEL(float32_partial_tile, float) {
  __shared__ BlockReduce<float, 128>::TempStorage room;
  float v;
  if (threadIdx.x < 100) {
    v = 0;
    for (int i = threadIdx.x; i < 1024; i += 100) v += in[blockIdx.x * 1024 + i];
  }
  v = BlockReduce<float, 128>(room).Sum(v, 100);
  if (threadIdx.x == 0) atomicAdd(out, v);
}

template <BlockHistogramAlgorithm How> __device__ void count(const unsigned char* in, float* out) {
  __shared__ typename BlockHistogram<unsigned char, 128, 8, 16, How>::TempStorage room;
  __shared__ unsigned bins[16];
  unsigned char items[8];
  load<BLOCK_LOAD_VECTORIZE>(in, items);
  BlockHistogram<unsigned char, 128, 8, 16, How>(room).Histogram(items, bins);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(out, bins[threadIdx.x] * threadIdx.x);
}
KERNEL(uint8_counted_by_sorting, unsigned char) { count<BLOCK_HISTO_SORT>(in, out); }
KERNEL(uint8_counted_by_atomics, unsigned char) { count<BLOCK_HISTO_ATOMIC>(in, out); }

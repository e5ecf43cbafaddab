// Each kernel adds up 2,048 values with 2 blocks of 128 threads. Its name starts with their type.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#define KERNEL(name, T) extern "C" __global__ void name(const T* in, float* out)
namespace cg = cooperative_groups;

template <class T> __device__ T own(const T* in) {
  T v = 0;
  for (int i = blockIdx.x * 128 + threadIdx.x; i < 2048; i += 256) v += in[i];
  return v;
}
template <class T, class Group> __device__ void reduce(const Group& group, const T* in, float* out) {
  const T total = cg::reduce(group, own(in), cg::plus<T>());
  if (group.thread_rank() == 0) atomicAdd(out, (float)total);
}
KERNEL(float32_warp, float) { reduce(cg::tiled_partition<32>(cg::this_thread_block()), in, out); }
KERNEL(int32_eight_lanes, int) { reduce(cg::tiled_partition<8>(cg::this_thread_block()), in, out); }
KERNEL(int64_two_warps, long long) {
  __shared__ cg::block_tile_memory<128> room;
  reduce(cg::tiled_partition<64>(cg::this_thread_block(room)), in, out);
}
KERNEL(float32_four_warps_twice, float) {
  __shared__ cg::block_tile_memory<128> room;
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block(room));
  const float first = cg::reduce(tile, threadIdx.x % 2 ? own(in) : 0.f, cg::plus<float>());
  const float second = cg::reduce(tile, threadIdx.x % 2 ? 0.f : own(in), cg::plus<float>());
  if (threadIdx.x == 77) atomicAdd(out, first + second);
}
KERNEL(float32_thirds, float) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  reduce(cg::labeled_partition(warp, threadIdx.x % 3), in, out);
}
KERNEL(float32_scan, float) {
  __shared__ cg::block_tile_memory<128> room;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(room));
  const float running = cg::inclusive_scan(tile, own(in));
  if (tile.thread_rank() == 63) atomicAdd(out, running);
}
KERNEL(float32_through_a_tile_sync, float) {
  __shared__ cg::block_tile_memory<128> room;
  __shared__ float cells[128];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(room));
  cells[threadIdx.x] = own(in);
  tile.sync();
  atomicAdd(out, cells[threadIdx.x ^ 37]);
}

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__global__ void sum_of_squares(const float* __restrict__ in, float* out, int n) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    __shared__ float totals[32];
    float mine = 0;
    for (int i = cg::this_grid().thread_rank(); i < n; i += cg::this_grid().size()) mine += in[i] * in[i];
    mine = cg::reduce(warp, mine, cg::plus<float>());
    if (warp.thread_rank() == 0) totals[warp.meta_group_rank()] = mine;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 1; k < warp.meta_group_size(); k++) mine += totals[k];
        atomicAdd(out, mine);
    }
}

from math import sqrt

from numba import cuda, float32, int32, uint32

WARP = 0xFFFFFFFF  # a mask of all 32 lanes
KEPT = 16  # values per thread: the row is read once, and waits in registers
ZERO, EPSILON = float32(0), float32(1e-5)


@cuda.jit(device=True, lineinfo=True)
def block_total(total, shared):  # every thread gets it
    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_xor_sync(WARP, total, stride)
    if cuda.laneid == 0:
        shared[cuda.threadIdx.x // 32] = total
    cuda.syncthreads()
    total = shared[cuda.laneid] if cuda.laneid < cuda.blockDim.x // 32 else ZERO
    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_xor_sync(WARP, total, stride)
    return total


@cuda.jit(launch_bounds=1024)
def tuned_layer_norm(rows, weight, bias, result):
    totals, spreads = cuda.shared.array(32, float32), cuda.shared.array(32, float32)
    kept = cuda.local.array(KEPT, float32)
    first = uint32(cuda.threadIdx.x // 32 * 32 * KEPT + cuda.laneid)  # a warp takes a run of the row
    source, target = rows[cuda.blockIdx.x, first:], result[cuda.blockIdx.x, first:]
    weights, biases = weight[first:], bias[first:]
    left, count, total, spread = int32(source.size), float32(rows.shape[1]), ZERO, ZERO
    for k in range(KEPT):
        kept[k] = source[32 * k] if int32(32 * k) < left else ZERO
        total += kept[k]
    mean = block_total(total, totals) / count

    for k in range(KEPT):  # squares of the distances from the mean, so that nothing large cancels
        kept[k] = kept[k] - mean if int32(32 * k) < left else ZERO
        spread += kept[k] * kept[k]
    scale = float32(1) / sqrt(block_total(spread, spreads) / count + EPSILON)

    for k in range(KEPT):
        w = weights[32 * k] if int32(32 * k) < left else ZERO
        b = biases[32 * k] if int32(32 * k) < left else ZERO
        kept[k] = kept[k] * scale * w + b
    for k in range(KEPT):
        if int32(32 * k) < left:
            target[32 * k] = kept[k]

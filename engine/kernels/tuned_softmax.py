from math import exp, inf

from numba import cuda, float32, int32, uint32

WARP = 0xFFFFFFFF  # a mask of all 32 lanes
KEPT = 32  # values a thread: the row is read once, and waits in registers


@cuda.jit(launch_bounds=1024)  # so it must make do with 64 registers
def tuned_softmax(rows, result):
    tops, totals = cuda.shared.array(32, float32), cuda.shared.array(32, float32)
    kept = cuda.local.array(KEPT, float32)
    lane, warp, warps = cuda.laneid, cuda.threadIdx.x // 32, cuda.blockDim.x // 32
    first = uint32(warp * 32 * KEPT + lane)  # a warp takes a run of the row
    source, target = rows[cuda.blockIdx.x, first:], result[cuda.blockIdx.x, first:]
    left, top, total = int32(source.size), float32(-inf), float32(0)
    for k in range(KEPT):
        kept[k] = source[32 * k] if int32(32 * k) < left else float32(-inf)
        top = max(top, kept[k])

    for stride in (16, 8, 4, 2, 1):
        top = max(top, cuda.shfl_xor_sync(WARP, top, stride))
    if lane == 0:
        tops[warp] = top
    cuda.syncthreads()
    top = tops[lane] if lane < warps else float32(-inf)
    for stride in (16, 8, 4, 2, 1):
        top = max(top, cuda.shfl_xor_sync(WARP, top, stride))

    for k in range(KEPT):
        kept[k] = exp(kept[k] - top)
        total += kept[k]

    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_xor_sync(WARP, total, stride)
    if lane == 0:
        totals[warp] = total
    cuda.syncthreads()
    total = totals[lane] if lane < warps else float32(0)
    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_xor_sync(WARP, total, stride)

    scale = float32(1) / total
    for k in range(KEPT):
        if int32(32 * k) < left:
            target[32 * k] = kept[k] * scale

from numba import cuda, float32

from reduction_lab.engine.compiler.numba_intrinsics import load_16_bytes

WARP = 0xFFFFFFFF  # a mask of all 32 lanes


@cuda.jit
def tuned_row_sum(rows, sums):
    shared = cuda.shared.array(0, float32)  # a cell a warp
    t, size, row = cuda.threadIdx.x, cuda.blockDim.x, rows[cuda.blockIdx.x]
    aligned = row.size % 4 == 0  # then every row starts on 16 bytes
    total, i, done = float32(0), 4 * t, 0
    while aligned and done + 16 * size <= row.size:
        a, b = load_16_bytes(row, i), load_16_bytes(row, i + 4 * size)
        c, d = load_16_bytes(row, i + 8 * size), load_16_bytes(row, i + 12 * size)
        for value in a + b + c + d:
            total += value
        i, done = i + 16 * size, done + 16 * size
    while done + t < row.size:
        total += row[done + t]
        done = done + size

    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(WARP, total, stride)
    if t % 32 == 0:
        shared[t // 32] = total
    cuda.syncthreads()
    if t < 32:
        total = shared[t] if t < shared.size else float32(0)
        for stride in (16, 8, 4, 2, 1):
            if stride < shared.size:
                total += cuda.shfl_down_sync(WARP, total, stride)
    if t == 0:
        sums[cuda.blockIdx.x] = total

from numba import cuda, float32, int32, uint64

from reduction_lab.engine.compiler.numba_intrinsics import arrive_last

LOADS = 8  # in flight for each thread


@cuda.jit(device=True, lineinfo=True)
def column_total(table, column, row, step, shared):  # it ends up at y == 0
    loaded, total = cuda.local.array(LOADS, float32), float32(0)
    rows = table.shape[0] if column < table.shape[1] else 0
    while row + (LOADS - 1) * step < rows:
        for k in range(LOADS):
            loaded[k] = table[uint64(row + k * step), uint64(column)]
        for k in range(LOADS):
            total += loaded[k]
        row = row + LOADS * step
    while row < rows:  # the last few rows
        total += table[row, column]
        row = row + step

    y, width = cuda.threadIdx.y, cuda.blockDim.x
    cell, stride = y * width + cuda.threadIdx.x, cuda.blockDim.y // 2
    while stride > 0:  # each column has a tree of its own
        if stride <= y < 2 * stride:
            shared[cell] = total
        cuda.syncthreads()
        if y < stride:
            total += shared[cell + stride * width]
        stride //= 2
    return total


@cuda.jit(launch_bounds=(1024, 2))  # so it must make do with 32 registers
def tuned_column_sum(vectors, partials, finished, sums):
    shared = cuda.shared.array(1024, float32)
    column, row = cuda.grid(2)  # a warp reads along a row, so its loads are coalesced
    x, y, down = cuda.threadIdx.x, cuda.threadIdx.y, cuda.blockDim.y
    writes = y == 0 and column < sums.size
    total = column_total(vectors, column, row, cuda.gridDim.y * down, shared)
    if writes:
        partials[cuda.blockIdx.y, column] = total
    cuda.syncthreads()

    last = False  # of the blocks that share these columns
    if x == 0 and y == 0:
        last = arrive_last(finished[cuda.blockIdx.x :], cuda.gridDim.y)
    if cuda.syncthreads_or(int32(last)):
        total = column_total(partials, column, y, down, shared)
        if writes:
            sums[column] = total

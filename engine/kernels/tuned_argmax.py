from math import nan

from numba import cuda, float32, int32

from reduction_lab.engine.compiler.numba_intrinsics import load_16_bytes


@cuda.jit(device=True, lineinfo=True)
def better(best, at, some, i):  # i only grows, so of equals the first stays
    for x in some:
        top = max(best, x)
        best, at, i = top, at if top == best else int32(i), i + 1
    return best, at


@cuda.jit
def tuned_argmax(values, largest, indexes):
    value = cuda.shared.array(1024, float32)
    index = cuda.shared.array(1024, int32)
    t, row = cuda.threadIdx.x, cuda.blockDim.x * 4
    tiled = values.size & -(4 * row)  # in whole tiles of four rows
    best, at = float32(nan), int32(0)  # max skips NaN
    i = cuda.blockIdx.x * 4 * row + t * 4
    while i < tiled:
        a, b = load_16_bytes(values, i), load_16_bytes(values, i + row)
        c, d = load_16_bytes(values, i + 2 * row), load_16_bytes(values, i + 3 * row)
        best, at = better(best, at, a, i)
        best, at = better(best, at, b, i + row)
        best, at = better(best, at, c, i + 2 * row)
        best, at = better(best, at, d, i + 3 * row)
        i = i + cuda.gridDim.x * 4 * row
    i = tiled + cuda.grid(1)
    while i < values.size:  # the last few values
        best, at = better(best, at, (values[i],), i)
        i = i + cuda.gridsize(1)
    value[t], index[t] = best, at if best == best else 0

    stride = cuda.blockDim.x // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            mine, other = value[t], value[t + stride]
            tie = other == mine and index[t + stride] < index[t]
            if other > mine or tie or (mine != mine and other == other):
                value[t], index[t] = other, index[t + stride]
        stride //= 2
    if t == 0:
        largest[cuda.blockIdx.x], indexes[cuda.blockIdx.x] = value[0], index[0]

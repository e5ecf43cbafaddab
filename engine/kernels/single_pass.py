from numba import cuda, float32, int32

from reduction_lab.engine.compiler.numba_intrinsics import (
    arrive_last,
    load_16_bytes,
)

IDENTITY = float32(0)  # changes no result
WARP = 0xFFFFFFFF  # a mask of all 32 lanes
WIDE = 128 // float32.bitwidth  # values in 16 bytes


@cuda.jit(device=True, lineinfo=True)
def block_total(total, shared):
    t = cuda.threadIdx.x
    for stride in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(WARP, total, stride)
    if t % 32 == 0:
        shared[t // 32] = total
    cuda.syncthreads()
    if t < 32:
        total = shared[t] if t < cuda.blockDim.x >> 5 else IDENTITY
        for stride in (16, 8, 4, 2, 1):
            total += cuda.shfl_down_sync(WARP, total, stride)
    return total


@cuda.jit(device=True, lineinfo=True)
def plus_the_rest(total, values, i, row):
    for k in range(4):  # the last few rows
        if i + k * row + WIDE <= values.size:
            for value in load_16_bytes(values, i + k * row):
                total += value
    i = (values.size & -WIDE) + cuda.grid(1)
    if i < values.size:  # the last few values
        total += values[i]
    return total


@cuda.jit
def single_pass(values, partials, finished, result):
    shared = cuda.shared.array(0, float32)  # a cell a warp
    t, blocks = cuda.threadIdx.x, cuda.gridDim.x
    row = cuda.blockDim.x * WIDE  # one load by each thread
    if blocks == 1:  # a short array: nobody to wait for
        total = plus_the_rest(IDENTITY, values, t * WIDE, row)
        total = block_total(total, shared)
        if t == 0:
            result[0] = total
        return

    i = cuda.blockIdx.x * 4 * row + t * WIDE
    total = IDENTITY
    while i + 3 * row + WIDE <= values.size:
        a = load_16_bytes(values, i)  # four in flight
        b = load_16_bytes(values, i + row)
        c = load_16_bytes(values, i + 2 * row)
        d = load_16_bytes(values, i + 3 * row)
        for value in a + b + c + d:  # the tuples, joined
            total += value
        i = i + blocks * 4 * row
    total = plus_the_rest(total, values, i, row)
    total = block_total(total, shared)

    last = False
    if t == 0:
        partials[cuda.blockIdx.x] = total
        last = arrive_last(finished, blocks)  # fenced
    if cuda.syncthreads_or(int32(last)):
        total = IDENTITY
        while t < blocks:
            total += partials[t]
            t = t + cuda.blockDim.x
        total = block_total(total, shared)
        if cuda.threadIdx.x == 0:
            result[0] = total

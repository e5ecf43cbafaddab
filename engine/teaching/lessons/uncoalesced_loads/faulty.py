import numpy as np
from numba import cuda, float32


@cuda.jit
def add_up(values, total):
    cells = cuda.shared.array(1024, float32)
    t = cuda.threadIdx.x
    mine = float32(0)
    first = cuda.blockIdx.x * cuda.blockDim.x * 32
    for k in range(32):
        i = first + t * 32 + k
        mine += values[i] if i < values.size else float32(0)
    cells[t] = mine
    stride = cuda.blockDim.x // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            cells[t] += cells[t + stride]
        stride //= 2
    if t == 0:
        cuda.atomic.add(total, 0, cells[0])


def launch(values, threads):
    total = cuda.to_device(np.zeros(1, values.dtype))
    blocks = (values.size - 1) // (32 * threads) + 1
    add_up[blocks, threads](values, total)
    return total[0]

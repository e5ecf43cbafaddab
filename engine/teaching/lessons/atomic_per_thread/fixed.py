import numpy as np
from numba import cuda, float32


@cuda.jit
def add_up(values, total):
    cells = cuda.shared.array(1024, float32)
    t = cuda.threadIdx.x
    mine = float32(0)
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        mine += values[i]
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
    blocks = min((values.size - 1) // threads + 1, 1024)
    add_up[blocks, threads](values, total)
    return total[0]

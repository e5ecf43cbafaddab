import numpy as np
from numba import cuda, float32


@cuda.jit
def block_sum(values, total):
    cells = cuda.shared.array(0, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    cells[t] = values[i] if i < values.size else float32(0)
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            cells[t] += cells[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        total[0] = cells[0]


def launch(values, threads):
    blocks = (values.size + threads - 1) // threads
    total = cuda.to_device(np.zeros(1, values.dtype))
    block_sum[blocks, threads, 0, threads * 4](values, total)
    return total[0]

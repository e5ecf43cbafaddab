"""The same three orders on every column of a table at once, to average their errors over many sums."""

import numpy as np
from numba import cuda, float32


@cuda.jit
def serial_sums(values, totals):
    column = cuda.threadIdx.x
    running = float32(0)
    for i in range(values.shape[0]):
        running += values[i, column]
    totals[0, column] = running


@cuda.jit
def tree_sums(values, partials):
    cells = cuda.shared.array(0, float32)
    t, i, column = cuda.threadIdx.x, cuda.grid(1), cuda.blockIdx.y
    cells[t] = values[i, column] if i < values.shape[0] else float32(0)
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            cells[t] += cells[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        partials[cuda.blockIdx.x, column] = cells[0]


@cuda.jit
def atomic_sums(values, totals):
    i, column = cuda.grid(1), cuda.blockIdx.y
    if i < values.shape[0]:
        cuda.atomic.add(totals, (0, column), values[i, column])


def serial(values, threads):
    totals = cuda.device_array((1, values.shape[1]), values.dtype)
    serial_sums[1, values.shape[1]](values, totals)
    return totals[0]


def tree(values, threads):
    while values.shape[0] > 1:
        blocks, columns = (values.shape[0] + threads - 1) // threads, values.shape[1]
        partials = cuda.device_array((blocks, columns), values.dtype)
        tree_sums[(blocks, columns), threads, 0, threads * 4](values, partials)
        values = partials
    return values[0]


def atomic(values, threads):
    blocks, columns = (values.shape[0] + threads - 1) // threads, values.shape[1]
    totals = cuda.to_device(np.zeros((1, columns), values.dtype))
    atomic_sums[(blocks, columns), threads](values, totals)
    return totals[0]

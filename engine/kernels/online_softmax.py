from math import exp

import numpy as np
from numba import cuda, float32

LOWEST = np.finfo(np.float32).min  # -inf - -inf would be NaN


@cuda.jit
def online_softmax(rows, result):
    tops = cuda.shared.array(1024, float32)  # the max so far
    totals = cuda.shared.array(1024, float32)  # of exp(x - top)
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    row, top, total = cuda.blockIdx.x, LOWEST, float32(0)
    for c in range(t, rows.shape[1], size):
        x = rows[row, c]
        new = max(top, x)
        top, total = new, total * exp(top - new) + exp(x - new)
    tops[t], totals[t] = top, total
    cuda.syncthreads()

    stride = size // 2
    while stride > 0:
        if t < stride:
            u = t + stride
            new = max(tops[t], tops[u])
            mine = totals[t] * exp(tops[t] - new)
            totals[t] = mine + totals[u] * exp(tops[u] - new)
            tops[t] = new
        cuda.syncthreads()
        stride //= 2

    for c in range(t, rows.shape[1], size):
        result[row, c] = exp(rows[row, c] - tops[0]) / totals[0]

from math import exp, log

import numpy as np
from numba import cuda, float32

LOWEST = np.finfo(np.float32).min  # -inf - -inf would be NaN


@cuda.jit
def log_sum_exp(rows, partials):
    tops = cuda.shared.array(1024, float32)  # the max so far
    totals = cuda.shared.array(1024, float32)  # of exp(x - top)
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    parts = partials.shape[1]  # blocks a row
    row, part = divmod(cuda.blockIdx.x, parts)
    top, total = LOWEST, float32(0)
    for c in range(part * size + t, rows.shape[1], parts * size):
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

    if t == 0:  # one number for both: log of the sum of exp(x)
        partials[row, part] = tops[0] + log(totals[0])

from math import exp, inf

from numba import cuda, float32


@cuda.jit
def softmax(rows, result):
    tops = cuda.shared.array(1024, float32)
    totals = cuda.shared.array(1024, float32)
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    row, top, total = cuda.blockIdx.x, float32(-inf), float32(0)
    for c in range(t, rows.shape[1], size):
        top = max(top, rows[row, c])
    tops[t] = top
    stride = size // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            tops[t] = max(tops[t], tops[t + stride])
        stride //= 2
    cuda.syncthreads()

    for c in range(t, rows.shape[1], size):
        result[row, c] = power = exp(rows[row, c] - tops[0])
        total += power
    totals[t] = total
    stride = size // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            totals[t] += totals[t + stride]
        stride //= 2
    cuda.syncthreads()

    for c in range(t, rows.shape[1], size):
        result[row, c] /= totals[0]

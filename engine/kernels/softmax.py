from math import exp, inf

from numba import cuda, float32


@cuda.jit
def softmax(rows, result):
    tops = cuda.shared.array(1024, float32)
    totals = cuda.shared.array(1024, float32)
    t, size, row = cuda.threadIdx.x, cuda.blockDim.x, cuda.blockIdx.x
    top, total = float32(-inf), float32(0)
    for column in range(t, rows.shape[1], size):
        top = max(top, rows[row, column])
    tops[t] = top
    stride = size // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            tops[t] = max(tops[t], tops[t + stride])
        stride //= 2
    cuda.syncthreads()

    for column in range(t, rows.shape[1], size):
        result[row, column] = power = exp(rows[row, column] - tops[0])
        total += power
    totals[t] = total
    stride = size // 2
    while stride > 0:
        cuda.syncthreads()
        if t < stride:
            totals[t] += totals[t + stride]
        stride //= 2
    cuda.syncthreads()

    for column in range(t, rows.shape[1], size):
        result[row, column] /= totals[0]

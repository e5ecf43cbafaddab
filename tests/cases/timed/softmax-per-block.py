import math

from numba import cuda, float32


@cuda.jit
def softmax(x, y):
    cells = cuda.shared.array(128, float32)
    r, t = cuda.blockIdx.x, cuda.threadIdx.x
    top = -math.inf
    for c in range(t, x.shape[1], 128):
        top = max(top, x[r, c])
    cells[t] = top
    cuda.syncthreads()
    for k in range(7):
        s = 64 >> k
        if t < s:
            cells[t] = max(cells[t], cells[t + s])
        cuda.syncthreads()
    top = cells[0]
    cuda.syncthreads()
    total = 0.0
    for c in range(t, x.shape[1], 128):
        total += math.exp(x[r, c] - top)
    cells[t] = total
    cuda.syncthreads()
    for k in range(7):
        s = 64 >> k
        if t < s:
            cells[t] += cells[t + s]
        cuda.syncthreads()
    for c in range(t, x.shape[1], 128):
        y[r, c] = math.exp(x[r, c] - top) / cells[0]

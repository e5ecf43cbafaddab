import math

from numba import cuda, float32


@cuda.jit
def softmax(scores, shares):
    cells = cuda.shared.array(0, float32)
    t = cuda.threadIdx.x
    score = scores[t] if t < scores.size else float32(-math.inf)
    cells[t] = score
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            cells[t] = max(cells[t], cells[t + stride])
        cuda.syncthreads()
        stride //= 2
    power = math.exp(score - cells[0])
    cuda.syncthreads()  # all have read the maximum
    cells[t] = power
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            cells[t] += cells[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t < scores.size:
        shares[t] = power / cells[0]


def launch(scores, threads):
    shares = cuda.device_array(scores.size, scores.dtype)
    softmax[1, threads, 0, threads * 4](scores, shares)
    return shares

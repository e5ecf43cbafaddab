from numba import cuda, float32

ZERO = float32(0)  # padding: it changes no result


@cuda.jit
def blelloch(values, scanned, totals):
    shared = cuda.shared.array(0, float32)  # 2 a thread
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    i = cuda.blockIdx.x * 2 * size
    for k in range(t, 2 * size, size):
        shared[k] = values[i + k] if i + k < values.size else ZERO

    stride = 1
    while stride <= size:  # the way up: totals
        cuda.syncthreads()
        cell = 2 * stride * (t + 1) - 1
        if cell < 2 * size:
            shared[cell] += shared[cell - stride]
        stride *= 2
    if t == 0:
        totals[cuda.blockIdx.x] = shared[2 * size - 1]
        shared[2 * size - 1] = ZERO

    stride = size
    while stride > 0:  # the way down: all to the left
        cuda.syncthreads()
        cell = 2 * stride * (t + 1) - 1
        if cell < 2 * size:
            left = shared[cell - stride]
            shared[cell - stride] = shared[cell]
            shared[cell] += left
        stride //= 2
    cuda.syncthreads()

    for k in range(t, 2 * size, size):
        if i + k < values.size:
            scanned[i + k] = shared[k]

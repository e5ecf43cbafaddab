from numba import cuda, float32


@cuda.jit
def variance(values, result):
    sums = cuda.shared.array(1024, float32)
    squares = cuda.shared.array(1024, float32)
    t, n = cuda.threadIdx.x, float32(values.size)
    value = values[t] if t < values.size else float32(0)
    sums[t] = value
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            sums[t] += sums[t + stride]
        cuda.syncthreads()
        stride //= 2
    distance = value - sums[0] / n if t < values.size else float32(0)
    squares[t] = distance * distance
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            squares[t] += squares[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        result[0] = squares[0] / n


def launch(values, threads):
    result = cuda.device_array(1, values.dtype)
    variance[1, threads](values, result)
    return result[0]

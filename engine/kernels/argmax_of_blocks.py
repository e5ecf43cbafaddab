from numba import cuda, float32, int32


@cuda.jit
def argmax_of_blocks(values, stood_at, largest, indexes):
    value = cuda.shared.array(1024, float32)  # a value, and
    index = cuda.shared.array(1024, int32)  # where it stood
    t, i = cuda.threadIdx.x, cuda.grid(1)
    if i < values.size:
        value[t] = values[i]
        index[t] = stood_at[i]  # from the pass before
    cuda.syncthreads()

    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride and i + stride < values.size:
            a, b = value[t], value[t + stride]
            tie = b == a and index[t + stride] < index[t]
            if b > a or tie or (a != a and b == b):  # NaN
                value[t] = b
                index[t] = index[t + stride]
        cuda.syncthreads()
        stride //= 2

    if t == 0:
        largest[cuda.blockIdx.x] = value[0]
        indexes[cuda.blockIdx.x] = index[0]

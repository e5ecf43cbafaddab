from numba import cuda, float32

IDENTITY = float32(0)  # padding: it changes no result


@cuda.jit
def kogge_stone(values, scanned, totals):
    shared = cuda.shared.array(0, float32)  # sized at launch
    t, size, i = cuda.threadIdx.x, cuda.blockDim.x, cuda.grid(1)
    shared[t] = values[i] if i < values.size else IDENTITY
    cuda.syncthreads()

    stride = 1
    while stride < size:
        left = shared[t - stride] if t >= stride else IDENTITY
        cuda.syncthreads()  # all have read, before any writes
        if t >= stride:
            shared[t] += left
        cuda.syncthreads()
        stride *= 2

    if i < values.size:
        scanned[i] = shared[t]
    if t == size - 1:  # for the blocks to the right
        totals[cuda.blockIdx.x] = shared[t]

from numba import cuda, float32


@cuda.jit
def scan(values, totals):
    shared = cuda.shared.array(0, float32)  # one cell per thread
    t = cuda.threadIdx.x
    shared[t] = values[t] if t < values.size else float32(0)
    cuda.syncthreads()

    stride = 1
    while stride < cuda.blockDim.x:
        if t >= stride:
            shared[t] += shared[t - stride]
        cuda.syncthreads()
        stride *= 2

    if t < values.size:
        totals[t] = shared[t]

from numba import cuda, float32


@cuda.jit
def scan(values, totals):
    cells = cuda.shared.array(0, float32)
    t = cuda.threadIdx.x
    cells[t] = values[t] if t < values.size else float32(0)
    cuda.syncthreads()
    stride = 1
    while stride < cuda.blockDim.x:
        if t >= stride:
            cells[t] += cells[t - stride]
        cuda.syncthreads()
        stride *= 2
    if t < values.size:
        totals[t] = cells[t]


def launch(values, threads):
    totals = cuda.device_array(values.size, values.dtype)
    scan[1, threads, 0, threads * 4](values, totals)
    return totals

from numba import cuda, float64


@cuda.jit
def block_sums(values, partials):
    cells = cuda.shared.array(512, float64)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    cells[t] = values[i] if i < values.size else 0.0
    cuda.syncthreads()
    s = 1
    while s < cuda.blockDim.x:
        if t % (2 * s) == 0:
            cells[t] += cells[t + s]
        cuda.syncthreads()
        s *= 2
    if t == 0:
        partials[cuda.blockIdx.x] = cells[0]

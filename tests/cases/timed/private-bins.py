from numba import cuda, int32


@cuda.jit
def histogram(values, counts):
    bins = cuda.shared.array(128, int32)
    t = cuda.threadIdx.x
    if t < 128:
        bins[t] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(bins, values[i], 1)
    cuda.syncthreads()
    if t < 128:
        cuda.atomic.add(counts, t, bins[t])

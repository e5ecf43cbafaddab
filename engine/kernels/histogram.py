from numba import cuda, int32


@cuda.jit
def histogram(values, counts):  # counts start at zero
    bins = cuda.shared.array(0, int32)  # this block's own
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    for b in range(t, bins.size, size):
        bins[b] = 0
    cuda.syncthreads()

    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        b = int32(values[i])
        if b < bins.size:
            cuda.atomic.add(bins, b, 1)
        else:  # more bins than shared memory holds
            cuda.atomic.add(counts, b, 1)
    cuda.syncthreads()

    for b in range(t, bins.size, size):
        if bins[b] > 0:
            cuda.atomic.add(counts, b, bins[b])

from numba import cuda


@cuda.jit
def minimum(values, smallest):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.min(smallest, 0, values[i])

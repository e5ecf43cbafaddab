import numpy as np
from numba import cuda


@cuda.jit
def add_up(values, total):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(total, 0, values[i])


def launch(values, threads):
    total = cuda.to_device(np.zeros(1, values.dtype))
    blocks = (values.size - 1) // threads + 1
    add_up[blocks, threads](values, total)
    return total[0]

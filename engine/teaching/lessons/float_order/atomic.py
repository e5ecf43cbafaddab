import numpy as np
from numba import cuda


@cuda.jit
def atomic_sum(values, total):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(total, 0, values[i])


def launch(values, threads):
    blocks = (values.size + threads - 1) // threads
    total = cuda.to_device(np.zeros(1, values.dtype))
    atomic_sum[blocks, threads](values, total)
    return total[0]

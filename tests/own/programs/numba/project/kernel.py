"""Its name is the one under which a kernel's own file goes in PTX."""

from numba import cuda


@cuda.jit(device=True)
def twice(value):
    return value + value


@cuda.jit(device=True, inline="always")
def put(out, i, value):
    out[i] = value

"""Kernels in a module of their own."""

from kernel import put, twice
from numba import cuda, float64


@cuda.jit
def total(values, out):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(out, 0, twice(values[i]))


@cuda.jit
def no_barrier(values, out):
    cells = cuda.shared.array(64, float64)
    t = cuda.threadIdx.x
    cells[t] = twice(values[t])
    out[t] = cells[63 - t]


@cuda.jit(device=True, inline="always")
def get(values, i):
    return values[i]


@cuda.jit
def unguarded(values, out):
    other = cuda.shared.array(8, float64)
    t = cuda.threadIdx.x
    other[t] = get(values, t)
    put(out, t, other[t])

# ruff: noqa
# fmt: off
from numba import cuda

FULL = 0xffffffff

@cuda.jit(device=True)
def warp_total(v):
    d = 16
    while d > 0:
        v += cuda.shfl_down_sync(FULL, v, d)
        d //= 2
    return v

@cuda.jit
def energy(xs, total):
    i = cuda.grid(1)
    if i < xs.shape[0]:
        v = warp_total(xs[i])
        if cuda.laneid == 0:
            cuda.atomic.add(total, 0, v)

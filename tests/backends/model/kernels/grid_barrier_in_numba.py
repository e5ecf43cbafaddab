# expect: none | n=256 block=64 grid=4 result=inplace
from numba import cuda


@cuda.jit
def k(x):
    i, grid = cuda.grid(1), cuda.cg.this_grid()
    d = x.size // 2
    while d > 0:
        if i < d:
            x[i] += x[i + d]
        grid.sync()
        d //= 2

# expect: none | n=256 block=96 grid=3 result=inplace
from numba import cuda


@cuda.jit
def k(x):
    i, grid = cuda.grid(1), cuda.cg.this_grid()
    if i >= x.size:
        return
    d = x.size // 2
    while d > 0:
        if i < d:
            x[i] += x[i + d]
        grid.sync()
        d //= 2

from numba import cuda, int32


@cuda.jit
def total(x, out):
    v = int32(0)
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        v += int32(x[i])
    for d in (16, 8, 4, 2, 1):
        v += cuda.shfl_down_sync(0xFFFF, v, d)
    if cuda.laneid == 0:
        cuda.atomic.add(out, 0, v)

from numba import cuda, float32


@cuda.jit
def total(values, out):
    first = cuda.grid(1) * 16
    mine = float32(0)
    for i in range(first, min(first + 16, values.size)):
        mine += values[i]
    for s in (16, 8, 4, 2, 1):
        mine += cuda.shfl_down_sync(0xFFFFFFFF, mine, s)
    if cuda.laneid == 0:
        cuda.atomic.add(out, 0, mine)

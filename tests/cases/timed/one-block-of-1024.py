from numba import cuda, float32


@cuda.jit
def mean(values, out):
    cells = cuda.shared.array(1024, float32)
    t = cuda.threadIdx.x
    mine = float32(0)
    for i in range(t, values.size, cuda.blockDim.x):
        mine += values[i]
    cells[t] = mine
    s = 512
    while s > 0:
        cuda.syncthreads()
        if t < s:
            cells[t] += cells[t + s]
        s //= 2
    if t == 0:
        out[0] = cells[0] / values.size

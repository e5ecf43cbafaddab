from numba import cuda


@cuda.jit
def total(x, parts, counter, out):
    if cuda.threadIdx.x == 0:
        mine = 0.0
        for i in range(cuda.blockIdx.x, x.size, cuda.gridDim.x):
            mine += x[i]
        parts[cuda.blockIdx.x] = mine
        if cuda.atomic.add(counter, 0, 1) == cuda.gridDim.x - 1:
            whole = 0.0
            for b in range(cuda.gridDim.x):
                whole += parts[b]
            out[0] = whole

from numba import cuda, int32


@cuda.jit
def total(x, out):
    acc = cuda.local.array(1, int32)
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        acc[0] += x[i]
    cuda.atomic.add(out, 0, acc[0])

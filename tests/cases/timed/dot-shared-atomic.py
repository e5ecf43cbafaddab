from numba import cuda, float32


@cuda.jit
def dot(a, b, out):
    total = cuda.shared.array(1, float32)
    if cuda.threadIdx.x == 0:
        total[0] = 0
    cuda.syncthreads()
    i = cuda.grid(1)
    while i < a.size:
        cuda.atomic.add(total, 0, a[i] * b[i])
        i += cuda.gridsize(1)
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        cuda.atomic.add(out, 0, total[0])

from numba import cuda, float32


@cuda.jit
def total(x, out):
    s = cuda.shared.array(16, float32)
    t = cuda.threadIdx.x
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        s[t] = x[i]
        cuda.syncthreads()
        if t == 0:
            for k in range(1, 16):
                s[0] += s[k]
            cuda.atomic.add(out, 0, s[0])
        cuda.syncthreads()

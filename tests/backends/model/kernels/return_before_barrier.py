# expect: none | n=50 block=64 grid=1
from numba import cuda, float32


@cuda.jit
def k(x, out):
    s, t = cuda.shared.array(64, float32), cuda.threadIdx.x
    if t >= x.size:
        return
    s[t] = x[t]
    cuda.syncthreads()
    cuda.atomic.add(out, 0, s[x.size - 1 - t])

# expect: none | n=300 block=64 grid=5 dtype=float64 op=min data=negative
from numba import cuda, float64


@cuda.jit
def k(x, out):
    best = cuda.shared.array(1, float64)
    i = cuda.grid(1)
    if cuda.threadIdx.x == 0:
        best[0] = 1e300
    cuda.syncthreads()
    if i < x.size:
        cuda.atomic.min(best, 0, x[i])
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        cuda.atomic.min(out, 0, best[0])

# expect: overflow 15 | n=100000 block=64 grid=1 dtype=int32 data=arange
from numba import cuda, int64


@cuda.jit
def k(x, out):
    s = cuda.shared.array(64, int64)
    t = cuda.threadIdx.x
    v = 0
    for i in range(t, x.size, 64):
        v += x[i]
    s[t] = v
    cuda.syncthreads()
    if t == 0:
        out[0] = s[0] + sum_rest(s)


@cuda.jit(device=True)
def sum_rest(s):
    total = 0
    for j in range(1, 64):
        total += s[j]
    return total

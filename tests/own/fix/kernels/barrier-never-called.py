import numpy as np
from numba import cuda, float32


@cuda.jit
def peak(x, best):
    s = cuda.shared.array(64, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    s[t] = x[i] if i < x.size else -np.inf
    h = 32
    while h:
        cuda.syncthreads  # noqa: B018
        if t < h:
            s[t] = max(s[t], s[t + h])
        h //= 2
    if t == 0:
        cuda.atomic.max(best, 0, s[0])


x = cuda.to_device(np.ones(100, np.float32))
best = cuda.to_device(np.zeros(1, np.float32))
peak[2, 64](x, best)

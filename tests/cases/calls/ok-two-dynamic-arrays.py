import numba
import numpy as np
from numba import cuda


@cuda.jit
def weighted_total(total, values, coeffs):
    pool = cuda.shared.array(0, dtype=numba.float32)
    s_val = pool[: cuda.blockDim.x]
    s_coef = pool[cuda.blockDim.x :]
    t = cuda.threadIdx.x
    g = cuda.grid(1)
    s_val[t] = values[g] if g < values.shape[0] else 0
    s_coef[t] = coeffs[g] if g < coeffs.shape[0] else 0
    cuda.syncthreads()
    if t == 0:
        acc = numba.float32(0)
        for k in range(cuda.blockDim.x):
            acc += s_val[k] * s_coef[k]
        cuda.atomic.add(total, 0, acc)


n = 1000
threads = 64
blocks = (n + threads - 1) // threads
values = np.random.rand(n).astype(np.float32)
coeffs = np.random.rand(n).astype(np.float32)
total = np.zeros(1, dtype=np.float32)
weighted_total[blocks, threads, 0, 2 * threads * 4](total, values, coeffs)
print(total[0], values @ coeffs)

"""Each function has one fault in its host code. All run first without it, and then with it."""

import numpy as np
from numba import cuda, float32

N, THREADS = 128, 64
DATA = np.arange(N, dtype=np.float32)


@cuda.jit
def total(x, out):
    cell = cuda.shared.array(0, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    cell[t] = x[i]  # loads
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if t < gap:
            cell[t] += cell[t + gap]
        cuda.syncthreads()
        gap //= 2
    if t == 0:
        cuda.atomic.add(out, 0, cell[0])  # adds


def zero():
    return cuda.to_device(np.zeros(1, np.float32))


def size_left_out(mended):
    out = zero()
    total[(2, THREADS, 0, 4 * THREADS) if mended else (2, THREADS)](cuda.to_device(DATA), out)  # no size
    return out[0]


def half_copied(mended):
    x, out, count = cuda.device_array(N, np.float32), zero(), N if mended else N // 2
    x[:count].copy_to_device(DATA[:count])  # copies half
    total[2, THREADS, 0, 4 * THREADS](x, out)
    return out[0]


def never_zeroed(mended):
    out = zero() if mended else cuda.device_array(1, np.float32)  # not zeroed
    total[2, THREADS, 0, 4 * THREADS](cuda.to_device(DATA), out)
    return out.copy_to_host()[0]


def failed_unseen(mended):
    out = zero()
    try:
        total[(2, THREADS, 0, 4 * THREADS) if mended else (1, 2048)](cuda.to_device(DATA), out)  # fails
    except Exception:
        return 0
    return out[0]


for mended in (True, False):
    print(*(int(each(mended)) for each in (size_left_out, half_copied, never_zeroed, failed_unseen)))

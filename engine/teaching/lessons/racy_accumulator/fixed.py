from numba import cuda, float32


@cuda.jit
def tally(values, totals):
    cells = cuda.shared.array(16, float32)
    t = cuda.threadIdx.y * 16 + cuda.threadIdx.x
    one = values[t]
    if t < 16:
        cells[t] = 0
    cuda.syncthreads()
    for w in range(16):
        cuda.atomic.add(cells, w, one)
    cuda.syncthreads()
    if t < 16:
        totals[t] = cells[t]


def launch(values, threads):
    totals = cuda.device_array(16, values.dtype)
    tally[1, (16, threads // 16)](values, totals)
    return totals[0]

from numba import cuda, float32


@cuda.jit
def running_sum(values, total):
    cells = cuda.shared.array(0, float32)
    t = cuda.threadIdx.x
    if t < values.size:
        cells[t] = values[t]
    cuda.syncthreads()
    if t == 0:
        for i in range(1, values.size):
            cells[0] += cells[i]
        total[0] = cells[0]


def launch(values, threads):
    total = cuda.device_array(1, "float32")
    running_sum[1, threads, 0, threads * 4](values, total)
    return total[0]

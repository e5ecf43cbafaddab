from numba import cuda, float32


@cuda.jit
def serial_sum(values, total):
    running = float32(0)
    for i in range(values.size):
        running += values[i]
    total[0] = running


def launch(values, threads):
    total = cuda.device_array(1, values.dtype)
    serial_sum[1, 1](values, total)
    return total[0]

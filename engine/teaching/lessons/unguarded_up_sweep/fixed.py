from numba import cuda, float32


@cuda.jit
def up_sweep(values, partials):
    cells = cuda.shared.array(0, float32)
    t, width = cuda.threadIdx.x, 2 * cuda.blockDim.x
    i = cuda.blockIdx.x * width + 2 * t
    cells[2 * t] = values[i] if i < values.size else float32(0)
    cells[2 * t + 1] = values[i + 1] if i + 1 < values.size else float32(0)
    cuda.syncthreads()
    stride = 1
    while stride < width:
        right = 2 * stride * (t + 1) - 1
        if right < width:
            cells[right] += cells[right - stride]
        cuda.syncthreads()
        stride *= 2
    if t == 0:
        partials[cuda.blockIdx.x] = cells[width - 1]


def launch(values, threads):
    width = 2 * threads
    while values.size > 1:
        blocks = (values.size + width - 1) // width
        partials = cuda.device_array(blocks, values.dtype)
        up_sweep[blocks, threads, 0, width * 4](values, partials)
        values = partials
    return values[0]

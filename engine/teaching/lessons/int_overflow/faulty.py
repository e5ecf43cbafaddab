from numba import cuda, int32


@cuda.jit
def block_sum(values, partials):
    cells = cuda.shared.array(0, int32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    cells[t] = values[i] if i < values.size else 0
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            cells[t] += cells[t + stride]
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        partials[cuda.blockIdx.x] = cells[0]


def launch(values, threads):
    while values.size > 1:
        blocks = (values.size + threads - 1) // threads
        partials = cuda.device_array(blocks, "int32")
        block_sum[blocks, threads, 0, threads * 4](values, partials)
        values = partials
    return values[0]

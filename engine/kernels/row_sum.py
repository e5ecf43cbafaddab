from numba import cuda, float32

IDENTITY = float32(0)  # changes no result


@cuda.jit
def row_sum(rows, partials):
    shared = cuda.shared.array(0, float32)  # sized at launch
    t, size = cuda.threadIdx.x, cuda.blockDim.x
    parts = partials.shape[1]  # blocks a row: 1, unless long
    row, part = divmod(cuda.blockIdx.x, parts)
    total = IDENTITY
    for c in range(part * size + t, rows.shape[1], parts * size):
        total += rows[row, c]
    shared[t] = total
    cuda.syncthreads()

    stride = size // 2
    while stride > 0:
        if t < stride:
            shared[t] += shared[t + stride]
        cuda.syncthreads()
        stride //= 2

    if t == 0:
        partials[row, part] = shared[0]

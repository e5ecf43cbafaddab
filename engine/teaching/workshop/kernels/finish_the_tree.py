from numba import cuda, float32


@cuda.jit
def block_sum(values, partials):
    shared = cuda.shared.array(0, float32)  # one cell per thread
    t, i = cuda.threadIdx.x, cuda.grid(1)
    shared[t] = values[i] if i < values.size else float32(0)
    cuda.syncthreads()

    stride = cuda.blockDim.x // 2
    while stride > 0:
        # Your turn: one round of the tree goes here.
        cuda.syncthreads()
        stride //= 2

    if t == 0:
        partials[cuda.blockIdx.x] = shared[0]

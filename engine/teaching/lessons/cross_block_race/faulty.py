from numba import cuda


@cuda.jit
def sum_in_place(v):
    t, i = cuda.threadIdx.x, cuda.grid(1)
    stride = 1
    while stride < cuda.blockDim.x:
        if t % (2 * stride) == 0 and i + stride < v.size:
            v[i] += v[i + stride]
        cuda.syncthreads()
        stride *= 2
    if t == 0 and cuda.blockIdx.x > 0:
        v[0] += v[i]


def launch(v, threads):
    blocks = (v.size + threads - 1) // threads
    sum_in_place[blocks, threads](v)
    return v[0]

from numba import cuda


@cuda.jit
def sum_in_place(v, partials):
    t, i = cuda.threadIdx.x, cuda.grid(1)
    stride = 1
    while stride < cuda.blockDim.x:
        if t % (2 * stride) == 0 and i + stride < v.size:
            v[i] += v[i + stride]
        cuda.syncthreads()
        stride *= 2
    if t == 0:
        partials[cuda.blockIdx.x] = v[i]


def launch(v, threads):
    while v.size > 1:
        blocks = (v.size + threads - 1) // threads
        partials = cuda.device_array(blocks, v.dtype)
        sum_in_place[blocks, threads](v, partials)
        v = partials
    return v[0]

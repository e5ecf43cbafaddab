from numba import cuda


@cuda.jit
def add_offsets(scanned, offsets, result):
    # offsets[b]: the total of the blocks before b.
    block, size = cuda.blockIdx.x, cuda.blockDim.x
    first = block * 2 * size + cuda.threadIdx.x
    for i in (first, first + size):
        if i < scanned.size:
            result[i] = scanned[i] + offsets[block]

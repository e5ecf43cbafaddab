from numba import cuda


@cuda.jit
def add_carries(scanned, carries, result):
    # carries[b]: the total of blocks 0 to b.
    block, i = cuda.blockIdx.x, cuda.grid(1)
    if i < scanned.size:
        total = scanned[i]
        if block > 0:
            total += carries[block - 1]
        result[i] = total

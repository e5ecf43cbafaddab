# ruff: noqa
# fmt: off
from numba import cuda, float32

@cuda.jit
def row_sums(matrix, out):
    """One block a row."""
    row = cuda.blockIdx.x
    tid = cuda.threadIdx.x
    partial = cuda.shared.array(96, float32)

    acc = float32(0.0)
    for col in range(tid, matrix.shape[1], cuda.blockDim.x):
        acc += matrix[row, col]
    partial[tid] = acc
    cuda.syncthreads()

    step = 1
    while step < cuda.blockDim.x:
        idx = 2 * step * tid
        if idx < cuda.blockDim.x:
            partial[idx] += partial[idx + step]
        step <<= 1

    if tid == 0:
        out[row] = partial[0]

from numba_cuda_mlir import cuda


@cuda.jit
def total(values, out):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(out, 0, values[i])

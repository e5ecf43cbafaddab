import math

from numba import cuda, float32, int32


@cuda.jit
def argmax(values, result):
    peaks = cuda.shared.array(1024, float32)
    places = cuda.shared.array(1024, int32)
    t = cuda.threadIdx.x
    peaks[t] = values[t] if t < values.size else float32(-math.inf)
    places[t] = t
    cuda.syncthreads()
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            mine, theirs = peaks[t], peaks[t + stride]
            if theirs > mine:
                places[t] = places[t + stride]
            peaks[t] = max(mine, theirs)
        cuda.syncthreads()
        stride //= 2
    if t == 0:
        result[0] = places[0]


def launch(values, threads):
    result = cuda.device_array(1, "int32")
    argmax[1, threads](values, result)
    return result[0]

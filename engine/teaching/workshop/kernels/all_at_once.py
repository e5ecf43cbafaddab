from numba import cuda, float32


@cuda.jit
def all_at_once(values, total):
    shared = cuda.shared.array(0, float32)  # sized at launch
    t = cuda.threadIdx.x
    shared[t] = values[t]
    cuda.syncthreads()

    if t > 0:
        shared[0] += shared[t]
    cuda.syncthreads()

    if t == 0:
        total[0] = shared[0]

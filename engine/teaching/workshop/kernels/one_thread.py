from numba import cuda, float32


@cuda.jit
def one_thread(values, total):
    shared = cuda.shared.array(0, float32)  # sized at launch
    t = cuda.threadIdx.x
    shared[t] = values[t]
    cuda.syncthreads()

    if t == 0:
        for i in range(1, values.size):
            shared[0] += shared[i]
        total[0] = shared[0]

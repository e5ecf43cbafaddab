from numba import cuda, float32


@cuda.jit
def welford(values, counts, means, variances):
    count = cuda.shared.array(1024, float32)
    mean = cuda.shared.array(1024, float32)
    spread = cuda.shared.array(1024, float32)  # Σ(x - mean)²
    t, i = cuda.threadIdx.x, cuda.grid(1)
    if i < values.size:
        count[t], mean[t], spread[t] = 1, values[i], 0
    cuda.syncthreads()

    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride and i + stride < values.size:
            u = t + stride
            gap = mean[u] - mean[t]
            shift = gap * count[u] / (count[t] + count[u])
            spread[t] += spread[u] + gap * shift * count[t]
            mean[t] += shift
            count[t] += count[u]
        cuda.syncthreads()
        stride //= 2

    if t == 0:
        block = cuda.blockIdx.x
        counts[block], means[block] = count[0], mean[0]
        variances[block] = spread[0] / count[0]

from numba import cuda, float32

from reduction_lab.engine.compiler.numba_intrinsics import load_16_bytes

ZERO, ONE, BATCH = float32(0), float32(1), float32(16)


@cuda.jit(device=True, lineinfo=True)
def merged(count, mean, spread, other_count, other_mean, other_spread):
    gap = other_mean - mean
    shift = gap * (other_count / max(count + other_count, ONE))
    return count + other_count, mean + shift, spread + other_spread + gap * shift * count


@cuda.jit
def tuned_welford(values, counts, means, variances):
    shared = cuda.shared.array((3, 1024), float32)
    t, row = cuda.threadIdx.x, cuda.blockDim.x * 4
    tiled = values.size & -(4 * row)  # in whole tiles of four rows
    mine = ZERO, ZERO, ZERO  # count, mean, spread
    i = cuda.blockIdx.x * 4 * row + t * 4
    while i < tiled:  # 16 values in registers take two sweeps, and one merge
        a, b = load_16_bytes(values, i), load_16_bytes(values, i + row)
        c, d = load_16_bytes(values, i + 2 * row), load_16_bytes(values, i + 3 * row)
        mean = spread = ZERO
        for x in a + b + c + d:
            mean += (x - a[0]) / BATCH
        for x in a + b + c + d:
            spread += (x - a[0] - mean) * (x - a[0] - mean)
        mine = merged(*mine, BATCH, a[0] + mean, spread)
        i = i + cuda.gridDim.x * 4 * row
    i = tiled + cuda.grid(1)
    while i < values.size:  # the last few values
        mine = merged(*mine, ONE, values[i], ZERO)
        i = i + cuda.gridsize(1)

    stride = cuda.blockDim.x // 2
    while stride > 0:
        if stride <= t < 2 * stride:
            shared[0, t], shared[1, t], shared[2, t] = mine
        cuda.syncthreads()
        if t < stride:
            u = t + stride
            mine = merged(*mine, shared[0, u], shared[1, u], shared[2, u])
        stride //= 2
    if t == 0:
        block, (count, mean, spread) = cuda.blockIdx.x, mine  # the last block may have had no value
        counts[block], means[block], variances[block] = count, mean, spread / max(count, ONE)

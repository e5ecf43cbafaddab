from numba import cuda


@cuda.jit
def column_sums(table, sums):
    c = cuda.grid(1)
    if c < table.shape[1]:
        total = 0.0
        for r in range(table.shape[0]):
            total += table[r, c]
        sums[c] = total

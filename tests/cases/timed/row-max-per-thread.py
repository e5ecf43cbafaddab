from numba import cuda


@cuda.jit
def row_max(table, largest):
    r = cuda.grid(1)
    if r < table.shape[0]:
        best = table[r, 0]
        for c in range(1, table.shape[1]):
            if table[r, c] > best:
                best = table[r, c]
        largest[r] = best

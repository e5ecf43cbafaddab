from numba import cuda


@cuda.jit
def divide_rows(powers, totals, result):
    row, c = divmod(cuda.grid(1), powers.shape[1])
    if row < powers.shape[0]:  # totals: one a row
        result[row, c] = powers[row, c] / totals[row, 0]

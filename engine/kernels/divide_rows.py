from numba import cuda


@cuda.jit
def divide_rows(powers, totals, result):
    row, column = divmod(cuda.grid(1), powers.shape[1])
    if row < powers.shape[0]:  # totals: one a row, from the pass before
        result[row, column] = powers[row, column] / totals[row, 0]

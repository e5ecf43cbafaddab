from math import exp

from numba import cuda


@cuda.jit
def exp_of_rows(rows, shifts, result):
    row, c = divmod(cuda.grid(1), rows.shape[1])
    if row < rows.shape[0]:  # shifts: one a row
        result[row, c] = exp(rows[row, c] - shifts[row, 0])

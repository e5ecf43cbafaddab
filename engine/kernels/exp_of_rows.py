from math import exp

from numba import cuda


@cuda.jit
def exp_of_rows(rows, shifts, result):
    row, column = divmod(cuda.grid(1), rows.shape[1])
    if row < rows.shape[0]:  # shifts: one a row, from the pass before
        result[row, column] = exp(rows[row, column] - shifts[row, 0])

# ruff: noqa
# fmt: off
import numpy as np
import numba as nb
import numba.cuda

@numba.cuda.jit
def smallest(a, res):
  tile = numba.cuda.shared.array(shape=64, dtype=nb.float64)
  tx = numba.cuda.threadIdx.x
  pos = tx + numba.cuda.blockIdx.x * numba.cuda.blockDim.x
  if pos >= len(a): return  # past the end
  tile[tx] = a[pos]
  numba.cuda.syncthreads()
  for s in (32, 16, 8, 4, 2, 1):
    if tx < s: tile[tx] = min(tile[tx], tile[tx + s])
    numba.cuda.syncthreads()
  if tx == 0: res[numba.cuda.blockIdx.x] = tile[0]

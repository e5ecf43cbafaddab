"""What a GPU refuses, and how Numba then tells the script."""

import numpy as np
import pytest
from cuda.core._utils.cuda_utils import CUDAError
from numba import cuda
from numba.cuda.cudadrv.driver import CudaAPIError
from sums import total

ARRAYS = np.ones(4), np.zeros(1)


def test_block_too_large():
    with pytest.raises(CUDAError, match="^CUDA_ERROR_INVALID_VALUE: This indicates"):
        total[1, 2048](*ARRAYS)


def test_too_much_shared_memory():
    with pytest.raises(CUDAError, match="^CUDA_ERROR_INVALID_VALUE"):
        total[1, 32, 0, 50_000](*ARRAYS)


def test_empty_grid():
    with pytest.raises(ValueError, match="must be >= 1"):
        total[0, 32](*ARRAYS)


def test_out_of_memory():
    with pytest.raises(CudaAPIError, match="cuMemAlloc results in CUDA_ERROR_OUT_OF_MEMORY"):
        cuda.device_array(1 << 40)


def test_event_never_recorded():
    with pytest.raises(CudaAPIError, match="CUDA_ERROR_INVALID_HANDLE"):
        cuda.event().elapsed_time(cuda.event())


def test_beyond_launch_bounds():
    bounded = cuda.jit(launch_bounds=64)(total.py_func)
    bounded.forall(4)(*ARRAYS)
    with pytest.raises(CUDAError):
        bounded[1, 128](*ARRAYS)

"""Python scripts, read but never run: for Numba, and for the hosts of C++ kernels (CuPy and PyCUDA)."""

"""Source to PTX, and PTX text to a parsed program. Only this and `programs` import Numba and NVRTC."""

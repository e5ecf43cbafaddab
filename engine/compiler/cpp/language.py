"""CUDA C++, also in the strings of a CuPy or PyCUDA script."""

from ..language import Language
from .build import CudaSource
from .variables import with_variables_as_parameters

CUDA = Language(name="cuda", read=CudaSource, with_variables_as_parameters=with_variables_as_parameters)

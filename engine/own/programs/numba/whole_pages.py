"""Gives the program's NumPy arrays whole pages of memory, so that one which it pins can be watched in full.

An ordinary array shares its first and last page with other data, and such a page cannot be protected. The
allocator here is installed through NumPy's C interface, as NEP 49 describes.
"""

import atexit
import ctypes
import mmap
from ctypes import c_int, c_size_t, c_void_p, py_object

import numpy as np
from numpy._core import _multiarray_umath as numpy_core  # type: ignore[attr-defined]

from ..ordering.host_watch import PAGE

MOST_ARRAYS = 20_000
"""A small array costs more time and memory this way, so later arrays are allocated as usual."""
_NAME, _CAPSULE = "reduction_lab_whole_pages", b"mem_handler"
_SET_HANDLER, _GET_HANDLER = 304, 305
"""The places of these two functions in the table of NumPy's C interface."""
_Malloc = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t)
_Calloc = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t)


class _Handler(ctypes.Structure):
    """NumPy's `PyDataMem_Handler`."""

    _fields_ = (
        ("name", ctypes.c_char * 127),
        ("version", ctypes.c_uint8),
        ("context", c_void_p),
        ("malloc", _Malloc),
        ("calloc", _Calloc),
        ("realloc", c_void_p),
        ("free", c_void_p),
    )


class WholePages:
    """Linux only. It works in a thread between that thread's calls of `start` and `stop`."""

    def __init__(self) -> None:
        library, function = ctypes.PyDLL(None), ctypes.PYFUNCTYPE
        self._pvalloc = function(c_void_p, c_size_t)(("pvalloc", library))
        self._madvise = function(c_int, c_void_p, c_size_t, c_int)(("madvise", library))
        self._usable_size = function(c_size_t, c_void_p)(("malloc_usable_size", library))
        unwrap = function(c_void_p, py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
        wrap = function(py_object, c_void_p, ctypes.c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
        table = ctypes.cast(unwrap(numpy_core._ARRAY_API, None), ctypes.POINTER(c_void_p))
        self._set_handler = function(py_object, py_object)(table[_SET_HANDLER])
        self._usual = function(py_object)(table[_GET_HANDLER])()
        usual = _Handler.from_address(unwrap(self._usual, _CAPSULE))
        allocators = _Malloc(self._malloc), _Calloc(self._calloc)
        self._handler = _Handler(_NAME.encode(), 1, usual.context, *allocators, usual.realloc, usual.free)
        self._own, self._count = wrap(ctypes.addressof(self._handler), _CAPSULE, None), 0
        ctypes.pythonapi.Py_IncRef(py_object(self))  # arrays use the handler until Python's very end
        atexit.register(self.stop)

    def start(self) -> None:
        if self._count < MOST_ARRAYS:
            self._set_handler(self._own)

    def stop(self) -> None:
        self._set_handler(self._usual)

    def _malloc(self, context: int, nbytes: int) -> int | None:
        self._count += 1
        if self._count >= MOST_ARRAYS:
            self.stop()
        address: int | None = self._pvalloc(nbytes or 1)
        return address

    def _calloc(self, context: int, count: int, size: int) -> int | None:
        if (address := self._malloc(context, count * size)) and self._madvise(
            address, count * size, mmap.MADV_DONTNEED
        ):  # pages that were given back come again as zeros, and take no memory until they are used
            ctypes.memset(address, 0, count * size)
        return address

    def holds(self, array: object) -> bool:
        """Whether nothing but this array lies on its pages."""
        if not isinstance(array, np.ndarray):
            return False
        base = array.base if isinstance(array.base, np.ndarray) else array
        if (
            not base.flags.owndata
            or numpy_core.get_handler_name(base) != _NAME
            or base.nbytes != array.nbytes
        ):
            return False
        # Resizing moves an array to ordinary memory.
        address, pages = base.ctypes.data, -(-base.nbytes // PAGE)
        return address % PAGE == 0 and self._usable_size(address) >= pages * PAGE

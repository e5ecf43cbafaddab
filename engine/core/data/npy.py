"""Reads NumPy's .npy format. It opens no pickle, and does not trust the size in the header."""

import io
import math
import warnings

import numpy as np

from ..errors import InputError

MAGIC = np.lib.format.MAGIC_PREFIX


def read_npy(content: bytes) -> np.ndarray:
    """The array in `content`, as a read-only view. Only plain number types are accepted."""
    stream = io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            old = np.lib.format.read_magic(stream) == (1, 0)
            read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            shape, fortran, dtype = read_header(stream)
    except Exception:  # the header is Python syntax, and a damaged one can raise nearly anything
        raise InputError("The .npy data is damaged: its header cannot be read.") from None
    if dtype.kind not in "biuf":
        what = {"O": "Python objects (a pickle, which is never opened)", "c": "complex numbers"}
        raise InputError(
            f"The .npy data holds {what.get(dtype.kind, 'text, dates or records')}. "
            "Save an array of integers or floats."
        )
    count, size = math.prod(shape), len(content) - stream.tell()
    if min(shape, default=0) < 0 or max(shape, default=0) > 2**40 or count * dtype.itemsize != size:
        raise InputError(
            f"The .npy data is damaged, or more than one array: its header promises {count:,} values "
            f"of {dtype.itemsize} bytes, and {size:,} bytes follow."
        )
    try:
        return np.frombuffer(content, dtype, count, stream.tell()).reshape(
            shape, order="F" if fortran else "C"
        )
    except (ValueError, TypeError):
        raise InputError("The .npy data is damaged: no array has the shape that it claims.") from None

"""Python with Numba's `@cuda.jit`."""

from ..language import Language
from .build import NumbaSource
from .compile_pasted import warm_numba
from .live_function import source_of

NUMBA = Language(
    name="numba",
    read=lambda text, headers, folders: NumbaSource(text),
    warm_up=warm_numba,
    source_of=source_of,
)

"""What running, explaining and drawing need to know about each language. `compiler` reads the source."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

LanguageName = Literal["numba", "cuda", "triton"]


@dataclass(frozen=True, kw_only=True)
class Dialect:
    file_name: str
    """Every kernel is compiled under this name, which tells its own lines in the PTX from a library's."""
    lexer: Literal["python", "cuda"]
    """How its source is coloured."""
    arrays_carry_shape: bool = False
    """Whether an array is passed as Numba passes it, with its shape and strides, and not as a pointer."""
    numbers_its_arrays: bool = False
    """Whether the PTX calls arrays by a number, and not by their names in the source."""
    hides_threads: bool = False
    """Whether one writes whole blocks, and the compiler adds the threads, shuffles and shared memory."""
    spelling: Mapping[str, str]
    """How it writes the calls that an explanation recommends."""


DIALECTS: dict[LanguageName, Dialect] = {
    "numba": Dialect(
        file_name="kernel.py",
        lexer="python",
        arrays_carry_shape=True,
        numbers_its_arrays=True,
        spelling={
            "barrier": "cuda.syncthreads()",
            "syncwarp": "cuda.syncwarp()",
            "atomic": "cuda.atomic.add",
            "fence": "cuda.threadfence()",
            "thread": "cuda.threadIdx.x",
            "first": "if cuda.threadIdx.x == 0:",
            "cut": "both = cuda.shared.array(0, dtype); {0} = both[:count]; {1} = both[count:]",
            "launch": "kernel[blocks, threads, 0, {}]: Numba takes the stream first, then the bytes",
        },
    ),
    "cuda": Dialect(
        file_name="kernel.cu",
        lexer="cuda",
        spelling={
            "barrier": "__syncthreads()",
            "syncwarp": "__syncwarp()",
            "atomic": "atomicAdd",
            "fence": "__threadfence()",
            "thread": "threadIdx.x",
            "first": "if (threadIdx.x == 0)",
            "cut": "extern __shared__ T {0}[]; T *{1} = {0} + count",
            "launch": "kernel<<<blocks, threads, {}>>>",
        },
    ),
    "triton": Dialect(
        file_name="kernel.py",
        lexer="python",
        hides_threads=True,
        spelling={
            "barrier": "tl.debug_barrier()",
            "syncwarp": "tl.debug_barrier()",
            "atomic": "tl.atomic_add",
            "fence": 'an atomic with sem="acq_rel"',
            "thread": "tl.arange",
            "first": "a mask",
            "cut": "{0} and {1}",
            "launch": "{} bytes",
        },
    ),
}

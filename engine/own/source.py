"""A pasted text, read but not yet compiled: its language, its kernels, and their launches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from ..core.errors import CompileError, InputError
from ..core.wording import Advice, Message, Option
from .cpp.build import CudaSource
from .options import Options
from .outline import Candidate, Compiled, HostLaunch, Swap
from .paste.repair import Paste, clean
from .python.build import NumbaSource

_TOO_DEEP = "This code is nested too deeply to be read."


class _Reader(Protocol):
    kernels: tuple[Candidate, ...]

    def launch(self, kernel: Candidate, swap: Swap | None = None) -> HostLaunch | None: ...

    def compile(self, kernel: Candidate, options: Options, host: HostLaunch | None) -> Compiled: ...


@dataclass(frozen=True)
class Source:
    paste: Paste

    @classmethod
    def of(cls, text: str, filename: str = "") -> "Source":
        return cls(clean(text, filename))

    @cached_property
    def _reader(self) -> _Reader:
        try:
            return (NumbaSource if self.paste.language == "numba" else CudaSource)(self.paste.text)
        except RecursionError:
            raise CompileError(_TOO_DEEP) from None

    @property
    def kernels(self) -> tuple[Candidate, ...]:
        if self._reader.kernels:
            return self._reader.kernels
        if "cuda.reduce" in self.paste.text:
            raise InputError(
                "@cuda.reduce hands the work to Numba's own kernel, so there is none of yours to check. "
                "Paste a @cuda.jit kernel."
            )
        raise InputError(
            "No kernel was found. Paste a function marked @cuda.jit (Numba) or __global__ (CUDA C++), "
            "with its body. A device function needs a kernel that calls it."
        )

    def choose(self, name: str | None) -> Candidate:
        kernels = self.kernels
        matches = [kernel for kernel in kernels if name in (None, kernel.label, kernel.name)]
        if len(matches) == 1:
            return matches[0]
        problem = f"There are {len(matches)} kernels" if matches else f"There is no kernel {name!r}"
        labels = ", ".join(kernel.label for kernel in kernels)
        raise InputError(Message(f"{problem}.", Advice(" Choose with ", Option("kernel"), f": {labels}.")))

    def launch(self, kernel: Candidate, swap: Swap | None = None) -> HostLaunch | None:
        return self._reader.launch(kernel, swap)

    def compile(self, kernel: Candidate, options: Options, host: HostLaunch | None) -> Compiled:
        try:
            return self._reader.compile(kernel, options, host)
        except RecursionError:
            raise CompileError(_TOO_DEEP, kernel.line) from None

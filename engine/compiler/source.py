"""A pasted text, read but not yet compiled: its language, its kernels, and their launches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..core.errors import CompileError, InputError
from ..core.wording import Advice, Message, Option
from .language import Reader
from .languages import LANGUAGES, language_of
from .outline import Compiled, Given, HostLaunch, KernelCandidate
from .paste.repair import Paste, unwrapped
from .settings import CompileSettings

_TOO_DEEP = "This code is nested too deeply to be read."


@lru_cache(maxsize=16)
def clean(source: str, filename: str = "") -> Paste:
    """A text as people paste it, made fit for its language's compiler. Every line keeps its number."""
    text, repairs = unwrapped(source)
    language = language_of(text, filename)
    text, restored = language.repair(text)
    return Paste(text, language.name, (*repairs, *restored))


@dataclass(frozen=True)
class Source:
    paste: Paste
    headers: Mapping[str, str]
    folders: Sequence[str]

    @classmethod
    def of(
        cls,
        text: str,
        filename: str = "",
        headers: Mapping[str, str] | None = None,
        folders: Sequence[str] = (),
    ) -> "Source":
        """The source may include `headers`, and those in `folders`. No other file is read."""
        return cls(clean(text, filename), headers or {}, folders)

    @cached_property
    def _reader(self) -> Reader:
        try:
            return LANGUAGES[self.paste.language].read(self.paste.text, self.headers, self.folders)
        except RecursionError:
            raise CompileError(_TOO_DEEP) from None

    @property
    def kernels(self) -> tuple[KernelCandidate, ...]:
        if self._reader.kernels:
            return self._reader.kernels
        raise InputError(
            self._reader.why_no_kernel()
            or "No kernel was found. It takes a function marked @cuda.jit (Numba), @triton.jit or "
            "__global__ (CUDA C++), with its body. A device function needs a kernel that calls it."
        )

    def choose(self, name: str | None) -> KernelCandidate:
        kernels = self.kernels
        matches = [kernel for kernel in kernels if name in (None, kernel.label, kernel.name)]
        matches = matches or [kernel for kernel in kernels if name in kernel.other_names]
        matches = [kernel for kernel in matches if not kernel.left_out] or matches
        if len(matches) == 1:
            return matches[0]
        problem = f"There are {len(matches)} kernels" if matches else f"There is no kernel {name!r}"
        labels = ", ".join(
            each.label + "".join(f" (or {n})" for n in each.other_names[:1]) for each in kernels
        )
        raise InputError(Message(f"{problem}.", Advice(" Choose with ", Option("kernel"), f": {labels}.")))

    def launch(self, kernel: KernelCandidate, given: Given | None = None) -> HostLaunch | None:
        """The kernel's launch in the host code. None if there is none, or if it cannot be read."""
        try:
            return self._reader.launch(kernel, given)
        except RecursionError:
            return None

    def compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled:
        try:
            return self._reader.compile(kernel, settings, host)
        except RecursionError:
            raise CompileError(_TOO_DEEP, kernel.line) from None

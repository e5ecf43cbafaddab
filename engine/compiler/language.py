"""What the rest of the engine needs from a language. Each language's folder fills in one `Language`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..core.ptx.kernel import Language as LanguageName
from .outline import Candidate, Compiled, Given, HostLaunch
from .settings import CompileSettings


class Reader(Protocol):
    """One text, parsed."""

    kernels: tuple[Candidate, ...]

    def why_no_kernel(self) -> str | None:
        """For a text with no kernel, a better message than the general one, if there is one."""

    def launch(self, kernel: Candidate, given: Given | None = None) -> HostLaunch | None: ...

    def compile(self, kernel: Candidate, settings: CompileSettings, host: HostLaunch | None) -> Compiled: ...


@dataclass(frozen=True, kw_only=True)
class Language:
    name: LanguageName
    read: Callable[[str, Mapping[str, str], Sequence[str]], Reader]
    """Parses a text, which may include the given headers and those in the given folders."""
    warm_up: Callable[[], None] | None = None
    """Loads a compiler that is slow to start."""
    source_of: Callable[[Any], tuple[str, str] | None] | None = None
    """The text and the name of a kernel that is a live Python object. None for any other object."""
    with_variables_as_parameters: Callable[[Compiled], Compiled] | None = None
    """Turns the global variables that a kernel uses into further parameters."""

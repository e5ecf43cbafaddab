"""What the rest of the engine needs from a language. Each language's folder fills in one `Language`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..core.ptx.dialects import LanguageName
from .outline import Compiled, Given, HostLaunch, KernelCandidate
from .settings import CompileSettings
from .syntax.code import Code


class Reader(Protocol):
    """One text, parsed."""

    kernels: tuple[KernelCandidate, ...]

    def why_no_kernel(self) -> str | None:
        """For a text with no kernel, a better message than the general one, if there is one."""

    def launch(self, kernel: KernelCandidate, given: Given | None = None) -> HostLaunch | None: ...

    def compile(
        self, kernel: KernelCandidate, settings: CompileSettings, host: HostLaunch | None
    ) -> Compiled: ...


@dataclass(frozen=True, kw_only=True)
class Language:
    name: LanguageName
    suffixes: tuple[str, ...]
    """Of its files' names."""
    evidence: Callable[[str], int]
    """How plainly a text is in this language: 0 for no sign, 1 by its syntax, more by its own words."""
    repair: Callable[[str], tuple[str, list[str]]]
    """The text without the prose around it, and a sentence on each change to the code itself."""
    read: Callable[[str, Mapping[str, str], Sequence[str]], Reader]
    """Parses a text, which may include the given headers and those in the given folders."""
    read_code: Callable[[str, str, int], Code] | None = None
    """The syntax tree for fixes, from a text, a kernel's name and a line near that kernel."""
    warm_up: Callable[[], None] | None = None
    """Loads a compiler that is slow to start."""
    source_of: Callable[[Any], tuple[str, str] | None] | None = None
    """The text and the name of a kernel that is a live Python object. None for any other object."""
    with_variables_as_parameters: Callable[[Compiled], Compiled] | None = None
    """Turns the global variables that a kernel uses into further parameters."""

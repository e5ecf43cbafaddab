"""The settings that decide how a kernel is read and compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class CompileSettings:
    """None leaves a setting to the host code, or to the compiler's own choice."""

    shape: tuple[int, ...] | None = None
    """The shape of the input."""
    block: tuple[int, ...] | None = None
    dtype: str | None = None
    args: Mapping[str, str] = field(default_factory=dict)
    """The text of each `--arg`, by the name of a parameter, template parameter, macro or constant."""
    kernel: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    """The text of the user's own headers, by the name that includes them."""
    include: tuple[str, ...] = ()
    """The folders that may hold more headers."""
    architecture: int | None = None
    """The compute capability of the card that is to run the kernel, such as 75."""
    host_types: bool = True
    """Whether a script's own arrays give the types that a Numba kernel leaves open."""
    assume_macros: bool = True
    """Whether a size that the source uses and never defines, such as `BLOCK_SIZE`, gets a usual value."""
    one_type: bool = False
    """Whether those arrays must all have one type, because one launch's output is the next one's input."""

"""The report of a check, which keeps what was asked so that the kernel can be checked again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...analysis.report import Report
from ...core.settings import Source


@dataclass(frozen=True)
class CallRow:
    name: str
    """A key of the JSON's `sources`: a setting such as `block`, or one of the kernel's parameters."""
    value: str
    """As it is typed into the setting, or after `--arg NAME=`."""
    source: Source
    setting: str
    """The keyword of `check` that changes it. `args` for a parameter or a constant."""
    about: str = ""
    """What it is, such as "float32 input"."""


@dataclass(frozen=True, eq=False)
class Request:
    source: str | bytes
    filename: str
    settings: Mapping[str, Any]
    """Keywords of `check`, as they were given."""


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Report):
    request: Request | None = None
    """None for a built-in algorithm or a lesson."""
    call: tuple[CallRow, ...] = ()
    """Each value of the launch, with where it came from."""
    options: tuple[str, ...] = ()
    """Words of the command that repeat this call."""

    @property
    def computes(self) -> str:
        """What the kernel computed, in a sentence."""
        return self.trace.computes

    @property
    def formula(self) -> str | None:
        """The same as a NumPy expression, where there is a short one."""
        return self.trace.formula or None

    def to_json(self) -> dict[str, Any]:
        own = {"options": list(self.options), "computes": self.computes, "formula": self.formula}
        return super().to_json() | (own if self.call else {})

    def _repr_html_(self) -> str:
        """In a notebook: the findings and the player, with no server."""
        from ...export.offline import inline_html

        return inline_html(self)

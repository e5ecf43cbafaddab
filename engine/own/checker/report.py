"""The report of a check, which keeps what was asked so that the kernel can be checked again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...analysis.report import Report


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

    def _repr_html_(self) -> str:
        """In a notebook: the findings and the player, with no server."""
        from ...export.offline import inline_html

        return inline_html(self)

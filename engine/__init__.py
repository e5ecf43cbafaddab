"""Reduction Lab's engine. `run`, `lesson` and `check` are its front door; each returns a `Report`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.supplied import supply

if TYPE_CHECKING:
    from .analysis.report import Report
    from .core.errors import LabError
    from .explore import run
    from .own import check
    from .teaching.lessons import lesson

__all__ = ["LabError", "Report", "check", "lesson", "run"]

_HOMES = {
    "LabError": "core.errors",
    "Report": "analysis.report",
    "check": "own",
    "lesson": "teaching.lessons",
    "run": "explore",
}

supply("notebook view", f"{__name__}.export:inline_html")
supply("mending", f"{__name__}.own.fix.offer:mending_of")


def __getattr__(name: str) -> Any:
    # On demand, so that the worker and `reduction-lab --help` import only what they use.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

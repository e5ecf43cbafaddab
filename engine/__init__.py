"""Reduction Lab's engine. `run`, `lesson` and `check` are its front door; each returns a `Report`.

`profile` says how fast a kernel is, and why.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis.report import Report
    from .api import lesson, run
    from .bench.profiler.profile import profile
    from .core.errors import LabError
    from .own.api import check

__all__ = ["LabError", "Report", "check", "lesson", "profile", "run"]

_HOMES = {
    "LabError": "core.errors",
    "Report": "analysis.report",
    "check": "own.api",
    "lesson": "api",
    "profile": "bench.profiler.profile",
    "run": "api",
}


def __getattr__(name: str) -> Any:
    # On demand, so that the worker and `reduction-lab --help` import only what they use.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

"""The user's own kernel: from pasted Numba or CUDA C++ to a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checker.prepare import prepare
    from .checker.run import check
    from .sweeps.search import sweep

__all__ = ["check", "prepare", "sweep"]

_HOMES = {"check": "checker.run", "prepare": "checker.prepare", "sweep": "sweeps.search"}


def __getattr__(name: str) -> Any:
    # On demand: the compiling worker imports this package too, and needs none of these.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

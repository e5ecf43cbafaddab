"""From a faulty kernel to a fix that has been run: its hazards suggest edits, and each is checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .fix import Fix, Mending
    from .offer import mend, mend_at_launch

__all__ = ["Fix", "Mending", "mend", "mend_at_launch"]

_HOMES = {"Fix": "fix", "Mending": "fix", "mend": "offer", "mend_at_launch": "offer"}


def __getattr__(name: str) -> Any:
    # On demand: the worker imports this package to propose edits, and needs none of these.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)

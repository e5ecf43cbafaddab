"""The user's own code: checking a kernel, sweeping its sizes, fixing it, and running a whole program."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import sweep as sweep


def __getattr__(name: str) -> Any:
    # On demand: workers and the programs under `exec` import this package too, and need no checker.
    if name != "sweep":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .api import sweep

    return sweep

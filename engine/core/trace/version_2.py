"""Bringing a version-2 document up to version 3, whose events have two more columns."""

from typing import Any

import numpy as np

from .codec import Mismatch
from .data import OUTSIDE
from .version_1 import Arrays

_UNKNOWN: dict[str, np.generic] = {"constant": np.float64("nan"), "chooser": np.int32(OUTSIDE)}


def migrate(trace: Any, array: Arrays) -> tuple[Any, Arrays]:
    names = {column: f"events/{column}.npy" for column in _UNKNOWN}
    try:
        trace = trace | {"events": trace["events"] | names}
    except (KeyError, TypeError):
        raise Mismatch("its events are not those of version 2") from None
    added = {names[column]: value for column, value in _UNKNOWN.items()}
    return trace, lambda n: np.full(array("events/kind.npy").shape, added[n]) if n in added else array(n)

"""A quick `np.isin` for slots, threads, rows and kinds. NumPy's is slow to set up for short arrays."""

from collections.abc import Sequence

import numpy as np

_BELOW_ZERO = 8
"""Room for the small negative numbers that stand for no slot or no event."""


def among(values: np.ndarray, members: np.ndarray | Sequence[int]) -> np.ndarray:
    """For each value, whether it is one of the members."""
    if isinstance(members, range):
        return (values >= members.start) & (values < members.stop)
    chosen = members if isinstance(members, np.ndarray) else np.fromiter(members, np.intp, len(members))
    if not chosen.size or not values.size:
        return np.zeros(values.shape, bool)
    table = np.zeros(
        max(values.item(values.argmax()), chosen.item(chosen.argmax()), 0) + 1 + _BELOW_ZERO, bool
    )
    table[chosen] = True
    return table[values]

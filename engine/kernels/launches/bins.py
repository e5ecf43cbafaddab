"""The launch of a histogram, which counts how often each whole number occurs."""

import numpy as np

from ...core.data.patterns import Pattern
from ...core.plan import Buffer
from ...core.problems import problems
from ...core.problems.problem import MOST_BINS
from ..passes import Passes
from .reductions import resident_grid

MOST_PRIVATE_BINS = 8192
"""32 KB, which any card gives a block."""


def histogram(passes: Passes, values: Buffer) -> None:
    bins = _largest(values) + 1
    counts = passes.array("counts", bins, answer=True, dtype="int32", start=0)
    private = min(bins, MOST_PRIVATE_BINS)
    # A block should count at least as many values as it has bins to clear and merge.
    grid = resident_grid(values.size, max(private // passes.block, 1), passes.block)
    passes.launch(grid, values, counts, cells=private, cell_type="int32")


def _largest(values: Buffer) -> int:
    if isinstance(values.contents, Pattern):  # by then it has given its largest value, or one with no bin
        seen = values.contents.values(min(values.size, MOST_BINS + 1), values.dtype)
    else:
        seen = np.asarray(values.contents)
    problems()["histogram"].require_answer(seen)
    return int(seen.max())

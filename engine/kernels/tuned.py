"""Kernels that are written for speed, not for a slide. They take float32, and are in no menu."""

from .algorithm import WHOLE_WARPS, Algorithm
from .launches import tuned

_FLOAT32 = ("float32",)

_TUNED = (
    Algorithm(
        "tuned-argmax",
        "Tuned argmax",
        "Each thread keeps the best of many values, loaded 16 bytes at a time, before the tree.",
        tuned.argmax,
        WHOLE_WARPS,
        "argmax",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-welford",
        "Tuned variance",
        "Each thread takes the mean and spread of 16 values in registers, and so merges 16 times less often.",
        tuned.welford,
        WHOLE_WARPS,
        "variance",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-row-sum",
        "Tuned row sums",
        "One block per row, with four 16-byte loads in flight for each thread, then shuffles.",
        tuned.row_sum,
        WHOLE_WARPS,
        "sum",
        per="row",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-softmax",
        "Tuned softmax",
        "A block holds its whole row in registers, 32 values per thread, and so reads it only once.",
        tuned.softmax,
        WHOLE_WARPS,
        "softmax",
        per="row",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-layer-norm",
        "Tuned layer norm",
        "A block holds its whole row in registers, 16 values per thread. It finds the mean, then the spread "
        "around the mean, and writes the row without reading it again.",
        tuned.layer_norm,
        WHOLE_WARPS,
        "layernorm",
        per="row",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-column-sum",
        "Tuned column sums",
        "Each thread walks down one column, with eight loads in flight. Many blocks share each strip of 32 "
        "columns, and the last of them to finish adds up their results.",
        tuned.column_sum,
        WHOLE_WARPS,
        "sum",
        per="column",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-scan",
        "Tuned scan",
        "One pass, with decoupled look-back. Each block publishes the total of its tile at once. It then "
        "adds the totals of the tiles before it, back to the nearest one that knows its running total.",
        tuned.scan,
        WHOLE_WARPS[:-1],  # the tile of 1,024 threads would need more than 48 kB of shared memory
        "scan",
        dtypes=_FLOAT32,
    ),
)

TUNED = {algorithm.name: algorithm for algorithm in _TUNED}

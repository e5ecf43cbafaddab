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
        "A block a row, with four 16-byte loads in flight for each thread, then shuffles.",
        tuned.row_sum,
        WHOLE_WARPS,
        "sum",
        per="row",
        dtypes=_FLOAT32,
    ),
    Algorithm(
        "tuned-softmax",
        "Tuned softmax",
        "A block holds its whole row in registers, 32 values a thread, and so reads it only once.",
        tuned.softmax,
        WHOLE_WARPS,
        "softmax",
        per="row",
        dtypes=_FLOAT32,
    ),
)

TUNED = {algorithm.name: algorithm for algorithm in _TUNED}

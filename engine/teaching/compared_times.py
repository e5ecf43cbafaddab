"""The recorded times that Compare can put side by side where there is no GPU."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..bench import Timed, time_of

TIMED_SIZES = (2**22, 2**26)


def recorded_times(kernels: Sequence[Mapping[str, Any]]) -> dict[int, list[Timed]]:
    """For each size at which the recording has all of the kernels, their times.

    A kernel is given by the keywords of `time_of`, without `n`.
    """
    found = {}
    for n in TIMED_SIZES:
        nearest = [time_of(**kernel, n=n, backend="model") for kernel in kernels]
        times = [timed for timed in nearest if timed and timed.measurement.n == n]
        if len(times) == len(kernels):
            found[n] = times
    return found

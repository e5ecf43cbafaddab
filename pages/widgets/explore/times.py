"""Compare's measured times, and the choice of the size that is timed."""

from collections.abc import Sequence

import streamlit as st

from reduction_lab.engine import bench
from reduction_lab.engine.analysis.timings.tables import size_text
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.teaching.compared_times import TIMED_SIZES, recorded_times
from reduction_lab.engine.teaching.layouts.compare import Side

from ..jobs import compute
from ..link import Link, control
from .settings import RunSettings

SIZE_ABOVE = 0


def timed_size_key(link: Link) -> str:
    return link.choice("timed", (*TIMED_SIZES, SIZE_ABOVE), TIMED_SIZES[0])


def measured_times(key: str, settings: RunSettings, sides: Sequence[Side]) -> Sequence[bench.Timed | None]:
    """Each side's time. Without a GPU, only the sizes at which both were recorded are offered."""
    kernels = [settings.kernel(side.algorithm.name) for side in sides]
    if isinstance(gpu.find_device(), gpu.Device):
        n = _choose_size(key, (*TIMED_SIZES, SIZE_ABOVE))
        sizes = [n or side.report.trace.settings["n"] for side in sides]
    elif recorded := compute(recorded_times, doing="Looking up the times", kernels=kernels):
        return recorded[_choose_size(key, list(recorded))]
    else:
        sizes = [TIMED_SIZES[-1] for _ in sides]
    timed = zip(kernels, sizes, strict=True)
    return [compute(bench.time_of, doing="Timing", n=n, **kernel) for kernel, n in timed]


def _choose_size(key: str, sizes: Sequence[int]) -> int:
    if len(sizes) == 1:
        st.caption(f"The recording has both of these kernels only at {size_text(sizes[0])} values.")
        return sizes[0]
    if st.session_state[key] not in sizes:
        st.session_state[key] = sizes[0]
    return st.radio(
        "Time them on",
        sizes,
        format_func=lambda n: f"{size_text(n)} values" if n else "the array size above",
        horizontal=True,
        help=(
            "A small array is finished before the GPU is fully busy, so its time is mostly that of the "
            "launch."
        ),
        **control(key),
    )

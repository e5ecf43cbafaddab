"""Many runs on a GPU: their histogram, or the CUDA error with the CPU model's explanation."""

from collections.abc import Iterator
from functools import partial

from ...figures.charts.histogram import Runs, histogram_figure
from .parts import Chart, Part, Text


def gpu_runs_layout(runs: Runs, name: str, title: str) -> Iterator[Part]:
    """`name` and `title` are those of the chart."""
    if runs.outcome.error:
        yield Text("", lead=runs.headline)
        yield Text(runs.origin.label, "quiet")
        yield Text(runs.outcome.error, "error")
    else:
        yield Chart(name, title, partial(histogram_figure, runs))
    yield Text(runs.explanation)

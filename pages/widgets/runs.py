"""Many runs on a GPU: their histogram, or the CUDA error with the CPU model's explanation."""

import streamlit as st

from reduction_lab.engine.figures.charts.histogram import Runs, histogram_figure

from .frame.theme import current_theme
from .pictures.small_chart import small_chart
from .text import plain


def gpu_runs(runs: Runs | None, *, key: str) -> None:
    """Pass `Runs.of(report)`. Draws nothing for a report that has no such runs."""
    if runs is None:
        return
    if runs.outcome.error:
        st.markdown(f"**{runs.headline}**")
        st.caption(plain(runs.origin.label))
        st.error(plain(runs.outcome.error), icon=":material/error:")
    else:
        small_chart(histogram_figure(runs, current_theme()), key=key, export=True)
    if runs.explanation:
        st.markdown(plain(runs.explanation))

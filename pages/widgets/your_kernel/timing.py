"""Time my kernel: a correct kernel's place among the others, measured on this GPU."""

import streamlit as st

from reduction_lab.engine.analysis.timings import placing, tables
from reduction_lab.engine.analysis.timings.contests import contest_table
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.bench.own_kernel import time_kernel
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.figures.charts.contests import placing_figure

from ..frame.theme import current_theme
from ..jobs import attempt, show_error
from ..pictures.small_chart import small_chart
from ..render import Renderer
from ..text import plain
from .check import Outcome


def timing(outcome: Outcome) -> None:
    if not outcome.report or outcome.report.verdict != "correct":
        return
    device, kept = gpu.find_device(), outcome.kept
    absent = isinstance(device, gpu.Absent)
    with st.container(horizontal=True, vertical_alignment="center"):
        kept.timings += st.button("Time my kernel", icon=":material/speed:", disabled=absent)
        if isinstance(device, gpu.Absent):
            st.caption(f"Timing needs a GPU; the CPU model is never timed. {plain(device.reason)}")
    if not kept.timings:
        return
    try:
        placed = attempt(time_kernel, doing="Timing", again=kept.timings, **outcome.request)
    except LabError as error:
        show_error(error)
        return
    st.markdown(" ".join([f"**{plain(placed.summary)}**", *map(plain, placed.notes)]))
    small_chart(placing_figure(placed, current_theme()), key="own-placing", export=True)
    with st.expander("All the figures, and how they were measured"):
        Renderer().draw([contest_table(placed.contest)])
        st.caption(f"{tables.METHOD} {placing.METHOD}")

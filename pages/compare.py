"""Compare: two algorithms on the same data, stepping together, with what each costs."""

import streamlit as st

from reduction_lab.engine import bench, explore
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.layouts.compare import (
    OPENING,
    Side,
    compare_layout,
    side_titles,
    times_layout,
)
from reduction_lab.pages.widgets.explore import settings
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.link import Link
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.render import Renderer

TIMED_SIZES = {2**22: "2^22 values", 2**26: "2^26 values", 0: "the size above"}

link = Link("compare")
controls = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
with controls:
    names = (
        settings.algorithm_control(link, "Left algorithm", "left", OPENING[0]),
        settings.algorithm_control(link, "Right algorithm", "right", OPENING[1]),
    )
    size, block = settings.size_controls(link, *names, size=64, block=64)
    chosen = settings.RunSettings(size, block, *settings.data_controls(link, *names))
link.publish()

with link.reporting():
    left, right = (compute(explore.run, **arguments) for arguments in chosen.arguments(*names))
    link.check_step(max(len(left.story.steps), len(right.story.steps)))

sides = Side(CATALOGUE[names[0]], left), Side(CATALOGUE[names[1]], right)
titles = side_titles(*sides)
with controls, st.container(width="content"):
    export_menu((left, right), key="export", titles=titles, player="player")
renderer = Renderer()
renderer.draw(compare_layout(*sides))

# Last, since timing on a GPU takes longer than everything else here.
with renderer.slots["times"]:
    timed_size = st.radio(
        "Time them on",
        TIMED_SIZES,
        format_func=TIMED_SIZES.__getitem__,
        horizontal=True,
        help="A small array is done before the GPU is busy, so it times little but the launch.",
    )
    timed = [
        compute(
            bench.time_of, doing="Timing", **chosen.timing(name, timed_size or report.trace.settings["n"])
        )
        for name, report in zip(names, (left, right), strict=True)
    ]
    renderer.draw(times_layout(dict(zip(titles, timed, strict=True))))

"""Compare: two algorithms on the same data, stepping together, with what each costs."""

import streamlit as st

from reduction_lab.engine import explore
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.layouts.compare import (
    OPENING,
    Side,
    compare_layout,
    side_titles,
    times_layout,
)
from reduction_lab.pages.widgets.explore import settings
from reduction_lab.pages.widgets.explore.times import measured_times, timed_size_key
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.link import Link
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.render import Renderer

link = Link("compare")
controls = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
with controls:
    names = (
        settings.algorithm_control(link, "Left algorithm", "left", OPENING[0]),
        settings.algorithm_control(link, "Right algorithm", "right", OPENING[1]),
    )
    size, block = settings.size_controls(link, *names, size=64, block=64)
    chosen = settings.RunSettings(size, block, *settings.data_controls(link, *names))
timed_size = timed_size_key(link)
link.publish()

with link.reporting():
    left, right = (compute(explore.run, **arguments) for arguments in chosen.arguments(*names))
    link.check_step(max(len(left.story.steps), len(right.story.steps)))

sides = Side(CATALOGUE[names[0]], left), Side(CATALOGUE[names[1]], right)
titles = side_titles(*sides)
renderer = Renderer()
renderer.draw(compare_layout(*sides))
with controls, st.container(width="content"):
    export_menu((left, right), key="export", titles=titles, player="player")

# This comes last, since timing on a GPU takes longer than everything else here.
with renderer.slots["times"]:
    times = measured_times(timed_size, chosen, sides)
    renderer.draw(times_layout(dict(zip(titles, times, strict=True))))

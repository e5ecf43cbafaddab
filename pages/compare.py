"""Compare: two algorithms on the same data, stepping together, with what each costs."""

import streamlit as st

from reduction_lab.engine import bench, explore
from reduction_lab.engine.explore.words import COSTS
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.pages.widgets.explore import settings
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.link import Link
from reduction_lab.pages.widgets.panels import costs_tables, findings_list, source_difference, times_panel
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.player import paired_player

TIMED_SIZES = {2**22: "2^22 values", 2**26: "2^26 values", 0: "the size above"}

link = Link("compare")
controls = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
with controls:
    names = (
        settings.algorithm_control(link, "Left algorithm", "left", "interleaved-divergent"),
        settings.algorithm_control(link, "Right algorithm", "right", "sequential"),
    )
    size, block = settings.size_controls(link, *names, size=64, block=64)
    chosen = settings.Settings(size, block, *settings.data_controls(link, *names))
link.publish()

with link.reporting():
    left, right = (compute(explore.run, **arguments) for arguments in chosen.arguments(*names))
    link.check_step(max(len(left.story.steps), len(right.story.steps)))

titles = (CATALOGUE[names[0]].title, CATALOGUE[names[1]].title + " (again)" * (names[0] == names[1]))
with controls, st.container(width="content"):
    export_menu((left, right), key="export", titles=titles, player="player")
paired_player(left, right, key="player", titles=titles, url_key="step")

for column, title, name, report in zip(st.columns(2), titles, names, (left, right), strict=True):
    with column:
        st.markdown(f"**{title}.** {CATALOGUE[name].summary}")
        if report.findings:
            findings_list(report, player="player")

st.subheader("What each one costs", anchor=False)
st.caption(COSTS)
costs_tables(dict(zip(titles, (left, right), strict=True)))

st.subheader("Measured times", anchor=False)
times = st.container()

st.subheader("What differs in the source", anchor=False)
source_difference(left.trace.source, right.trace.source, titles=titles)

# Last, since timing on a GPU takes longer than everything else here.
with times:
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
    times_panel(dict(zip(titles, timed, strict=True)))

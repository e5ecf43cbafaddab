"""Explore: run a built-in reduction, and watch one block of it step by step."""

import streamlit as st

from reduction_lab.engine import explore
from reduction_lab.engine.explore.words import ABOUT, PRIMER, PRIMER_TITLE
from reduction_lab.engine.figures.sheets.sheet import settings_text
from reduction_lab.engine.figures.summary.overview import heading
from reduction_lab.engine.figures.summary.vector import is_vector
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.pages.widgets.explore import settings
from reduction_lab.pages.widgets.link import Link
from reduction_lab.pages.widgets.panels import findings_list, result_panel, totals_table
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.overview import ShownBlock, overview
from reduction_lab.pages.widgets.pictures.player import player
from reduction_lab.pages.widgets.pictures.saved_runs import OpenedRun, download_run
from reduction_lab.pages.widgets.text import plain

link, opened = Link("explore"), OpenedRun()
recording = opened.report
controls = st.container(horizontal=True, vertical_alignment="bottom", key="controls")
with controls:
    if recording:
        settings.recorded_controls(recording.trace)
    else:
        algorithm = settings.algorithm_in(link, "algorithm", "sequential")
        size, block = settings.size_controls(link, algorithm, size=128, block=32)
        settings.algorithm_control(link, "Algorithm", "algorithm", "sequential")
        chosen = settings.Settings(size, block, *settings.data_controls(link, algorithm))
        shown = ShownBlock(link, (algorithm, chosen))
        link.publish()
    saved_runs = st.popover("Saved runs")
with saved_runs:
    opened.uploader()

if recording:
    report = recording
    st.info(f"A saved run: {plain(settings_text(report))}. Remove its file under **Saved runs** to go back.")
else:
    with link.reporting():
        report = shown.run(explore.run, **chosen.arguments(algorithm)[0])
        link.check_step(len(report.story.steps))
    about = st.container(key="explore-about").empty()
    if not (report.comparison.note or is_vector(report)):  # the screen has room for one of these
        about.markdown(ABOUT.format(threads=block))

with saved_runs:
    download_run(report)
with controls, st.container(width="content"):
    export_menu(report, key="export", player="player")
result_panel(report)
player(report, key="player", url_key="step")
if report.findings:
    findings_list(report, player="player")

st.subheader(heading(report), anchor=False)
if recording:
    overview(report, key="overview", choosable=False)
else:
    st.markdown(f"**{CATALOGUE[algorithm].title}.** {CATALOGUE[algorithm].summary}")
    shown.move_to(overview(report, key="overview"))
totals_table(report)

with st.expander(PRIMER_TITLE):
    st.markdown(PRIMER)

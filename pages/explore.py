"""Explore: run a built-in reduction, and watch one block of it step by step."""

import streamlit as st

from reduction_lab.engine import explore
from reduction_lab.engine.figures.sheets.sheet import settings_text
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.layouts.explore import explore_layout
from reduction_lab.pages.widgets.explore import settings
from reduction_lab.pages.widgets.link import Link
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.overview import ShownBlock
from reduction_lab.pages.widgets.pictures.saved_runs import OpenedRun, download_run
from reduction_lab.pages.widgets.render import Renderer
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
        chosen = settings.RunSettings(size, block, *settings.data_controls(link, algorithm))
        shown = ShownBlock(link, (algorithm, chosen))
        link.publish()
    saved_runs = st.popover("Saved runs")
with saved_runs:
    opened.uploader()

if recording:
    report = recording
    st.info(
        f"This is a saved run: {plain(settings_text(report))}. To go back, remove its file under **Saved "
        "runs**."
    )
else:
    with link.reporting():
        report = shown.run(explore.run, **chosen.arguments(algorithm)[0])
        link.check_step(len(report.story.steps))

renderer = Renderer(None if recording else lambda chosen: link.choose(**chosen.settings))
renderer.draw(explore_layout(report, None if recording else CATALOGUE[algorithm], report.trace.title))

# These come after the picture, which then appears sooner.
with saved_runs:
    download_run(report)
with controls, st.container(width="content"):
    export_menu(report, key="export", player="player")

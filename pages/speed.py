"""Speed: the optimisation ladder, measured on this GPU or shown from a recording."""

import streamlit as st

from reduction_lab.engine.analysis.timings import tables, words
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.figures.charts.speed import UNITS
from reduction_lab.engine.teaching.layouts.speed import speed_layout
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.render import Renderer
from reduction_lab.pages.widgets.speed.benchmark import (
    downloads,
    latest_results,
    measure_controls,
)
from reduction_lab.pages.widgets.text import plain

device = gpu.find_device()

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader(words.TITLE, anchor=False, width="stretch")
    size_control = st.container(width=210)
    if isinstance(device, gpu.Device):
        measure_controls()
results = latest_results()
n = size_control.selectbox("Array size", results.sizes[::-1], format_func=tables.size_label)

if results.origin.kind == "recording":
    why = device.reason if isinstance(device, gpu.Absent) else f"Your {device.name} is not measured yet."
    made = f"({results.origin.device}, {results.origin.date}) made by `{results.command}`"
    st.info(f"{plain(why)} These times are a **recording** {made}.", icon=":material/history:")

renderer = Renderer(exportable_charts=False)
renderer.draw(speed_layout(results, n, UNITS[st.session_state.get("speed-show", "Speed")], "compare"))
with renderer.slots["headlines"]:
    downloads(results)
    export_menu(renderer.charts, key="export")
with renderer.slots["unit"]:
    st.segmented_control("Show", UNITS, default="Speed", required=True, key="speed-show")

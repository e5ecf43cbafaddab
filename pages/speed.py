"""Speed: the optimisation ladder, measured on this GPU or shown from a recording."""

import streamlit as st

from reduction_lab.engine.analysis.timings import tables
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.figures.charts.speed import UNITS
from reduction_lab.engine.teaching.layouts.speed import TITLE, speed_layout
from reduction_lab.pages.widgets.link import Link, control
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.render import Renderer
from reduction_lab.pages.widgets.speed.benchmark import (
    downloads,
    latest_results,
    measure_controls,
)
from reduction_lab.pages.widgets.text import plain

device, link = gpu.find_device(), Link("speed")

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader(TITLE, anchor=False, width="stretch")
    size_control = st.container(width=210)
    if isinstance(device, gpu.Device):
        measure_controls()
results = latest_results()
sizes = results.sizes[::-1]
size_key, unit_key = link.choice("n", sizes, sizes[0]), link.choice("show", UNITS, "Speed")
n = size_control.selectbox("Array size", sizes, format_func=tables.size_label, **control(size_key))
link.publish()
link.report()

if results.origin.kind == "recording":
    why = device.reason if isinstance(device, gpu.Absent) else f"Your {device.name} is not measured yet."
    made = f"({results.origin.device}, {results.origin.date}) made by `{results.command}`"
    st.info(f"{plain(why)} These times are a **recording** {made}.", icon=":material/history:")

renderer = Renderer(exportable_charts=False)
renderer.draw(speed_layout(results, n, UNITS[st.session_state[unit_key]], "compare"))
with renderer.slots["headlines"]:
    downloads(results)
    export_menu(renderer.charts, key="export")
with renderer.slots["unit"]:
    st.segmented_control("Show", UNITS, required=True, **control(unit_key))

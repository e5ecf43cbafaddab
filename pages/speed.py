"""Speed: the optimisation ladder, measured on this GPU or shown from a recording."""

import streamlit as st

from reduction_lab.engine import gpu
from reduction_lab.engine.figures.charts.speed import UNITS, block_figure, ladder_figure, size_figure
from reduction_lab.engine.timings import ladder, tables
from reduction_lab.pages.widgets.benchmark import downloads, latest_results, measure_controls, show_table
from reduction_lab.pages.widgets.export import export_menu
from reduction_lab.pages.widgets.small_chart import small_chart
from reduction_lab.pages.widgets.text import plain
from reduction_lab.pages.widgets.theme import current_theme

device, theme = gpu.find_device(), current_theme()

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("One reduction, made faster rung by rung", anchor=False, width="stretch")
    size_control = st.container(width=210)
    if isinstance(device, gpu.Device):
        measure_controls()
results = latest_results()
n = size_control.selectbox("Array size", results.sizes[::-1], format_func=tables.size_label)

if results.origin.kind == "recording":
    why = device.reason if isinstance(device, gpu.Absent) else f"Your {device.name} is not measured yet."
    made = f"({results.origin.device}, {results.origin.date}) made by `{results.command}`"
    st.info(f"{plain(why)} These times are a **recording** {made}.", icon=":material/history:")
for problem in results.wrong:
    st.error(plain(problem), icon=":material/error:")

summary = st.container(horizontal=True, vertical_alignment="center")
with summary:
    for label, figure in tables.headlines(results, n).items():
        st.metric(label, figure)
    downloads(results)

charts = {"The ladder": ladder_figure(results, n, theme)}
small_chart(charts["The ladder"], key="ladder")
if remarks := ladder.remarks(results, n):
    st.markdown("**Rungs that do not help at this size.** " + " ".join(map(plain, remarks)))
st.markdown(
    "Each rung is a change to the kernel before it, and its **step** is the speed-up that it brings. "
    "A reduction must read every value, so the memory sets its limit: once a rung is near the copy's "
    "bandwidth, little is left to gain. To see why a rung helps, play it beside the one before on the "
    "[Compare](compare) page."
)
st.caption(f"The 2007 figures are from [{ladder.HARRIS_CREDIT}]({ladder.HARRIS_URL}).")
with st.expander("All the figures at this size, with the spread and the host's launch cost"):
    show_table(tables.ladder_table(results, n))

st.subheader("Size and block size", anchor=False)
unit = UNITS[st.segmented_control("Show", UNITS, default="Speed", required=True)]
charts["Against array size"] = size_figure(results, unit, theme)
charts["Against block size"] = block_figure(results, unit, theme)
small_chart(charts["Against array size"], key="by-size")
st.caption(
    "A short array is finished before the GPU is busy, so its time is mostly that of starting each pass. "
    "Click a name to show or hide it."
)
small_chart(charts["Against block size"], key="by-block")
with summary:
    export_menu(charts, key="export")

st.subheader(f"{ladder.FASTEST} beside NVIDIA's CUB", anchor=False)
by_size, by_type = st.tabs(["By size", "By type and operation"])
with by_size:
    show_table(tables.cub_table(results.by_size))
with by_type:
    show_table(tables.cub_table(results.by_type))
st.caption(" ".join([tables.METHOD, *map(plain, results.skipped)]))

"""Speed: the optimisation ladder, measured on this GPU or shown from a recording."""

import streamlit as st

from reduction_lab.engine.analysis.timings import ladder, tables, words
from reduction_lab.engine.analysis.timings.contests import contest_table, contests
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.figures.charts.contests import contests_figure
from reduction_lab.engine.figures.charts.speed import UNITS, block_figure, ladder_figure, size_figure
from reduction_lab.engine.kernels.tuned import TUNED
from reduction_lab.pages.widgets.frame.theme import current_theme
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.small_chart import small_chart
from reduction_lab.pages.widgets.speed.benchmark import (
    downloads,
    latest_results,
    measure_controls,
    show_table,
)
from reduction_lab.pages.widgets.text import plain

device, theme = gpu.find_device(), current_theme()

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
    st.markdown(" ".join([words.NO_GAIN, *map(plain, remarks)]))
st.markdown(words.LADDER.format(compare="compare"))
st.caption(words.CREDIT)
with st.expander(words.ALL_FIGURES):
    show_table(tables.ladder_table(results, n))

if beyond := contests(results):
    st.subheader(words.BEYOND_TITLE, anchor=False)
    st.markdown(words.BEYOND)
    charts[words.BEYOND_TITLE] = contests_figure(results, beyond, theme)
    small_chart(charts[words.BEYOND_TITLE], key="beyond")
    with st.expander(words.BEYOND_FIGURES):
        show_table(contest_table(*beyond))
    with st.expander("The tuned kernels"):
        for tab, tuned in zip(st.tabs(list(TUNED)), TUNED.values(), strict=True):
            tab.markdown(tuned.summary)
            tab.code(tuned.source())

st.subheader(words.SIZES_TITLE, anchor=False)
unit = UNITS[st.segmented_control("Show", UNITS, default="Speed", required=True)]
charts["Against array size"] = size_figure(results, unit, theme)
charts["Against block size"] = block_figure(results, unit, theme)
small_chart(charts["Against array size"], key="by-size")
st.caption(words.SIZES)
small_chart(charts["Against block size"], key="by-block")
with summary:
    export_menu(charts, key="export")

st.subheader(words.CUB_TITLE, anchor=False)
by_size, by_type = st.tabs(["By size", "By type and operation"])
with by_size:
    show_table(tables.cub_table(results.by_size))
with by_type:
    show_table(tables.cub_table(results.by_type))
st.caption(" ".join([tables.METHOD, *map(plain, results.skipped)]))

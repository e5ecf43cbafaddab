"""Your kernel: paste a kernel, and see its verdict, its bugs, a picture and a fix."""

import streamlit as st

from reduction_lab.engine.figures.charts.histogram import Runs
from reduction_lab.engine.figures.charts.race import first_race, race_figure
from reduction_lab.engine.figures.summary.overview import heading
from reduction_lab.engine.figures.summary.panels import totals_html
from reduction_lab.engine.own.checker.compile_paste import Reading, read, warm_up
from reduction_lab.engine.server.access import own_kernels_allowed
from reduction_lab.engine.teaching.layouts.gpu_runs import gpu_runs_layout
from reduction_lab.pages.widgets.frame.theme import current_theme
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.overview import overview
from reduction_lab.pages.widgets.pictures.player import paired_player
from reduction_lab.pages.widgets.pictures.small_chart import small_chart
from reduction_lab.pages.widgets.render import Renderer
from reduction_lab.pages.widgets.your_kernel.call_table import call_table
from reduction_lab.pages.widgets.your_kernel.check import (
    move_to,
    ptx_listing,
    run_check,
)
from reduction_lab.pages.widgets.your_kernel.draft import current_draft
from reduction_lab.pages.widgets.your_kernel.editor import editor, mark_lines
from reduction_lab.pages.widgets.your_kernel.fix import (
    fault_and_fix,
    fix_card,
    search_for_fix,
)
from reduction_lab.pages.widgets.your_kernel.outputs import output_arrays
from reduction_lab.pages.widgets.your_kernel.settings import given_settings
from reduction_lab.pages.widgets.your_kernel.source import header_list, repair_offer, source_bar
from reduction_lab.pages.widgets.your_kernel.speed import speed
from reduction_lab.pages.widgets.your_kernel.timing import timing
from reduction_lab.pages.widgets.your_kernel.verdict import PLAYER, show_picture, show_verdict

if not own_kernels_allowed(st.get_option("server.address"), st.context.headers):
    st.subheader("This page is off", anchor=False)
    st.markdown(
        "It compiles and runs whatever is pasted into it, and this server can be reached from other "
        "machines. To check a kernel, run `reduction-lab` on your own computer. If this is your server and "
        "you trust everyone who can reach it, start it with `--allow-own-kernels`."
    )
    st.stop()

warm_up()
draft = current_draft()
code_side, outcome_side = st.container(key="own-page").columns(2, gap="small")
with code_side:
    source_bar(draft)
    editor_place = st.container()
    with editor_place:
        editor(draft)
    with st.container():
        header_list(draft)
        reading = (
            compute(read, doing="Reading", text=draft.text, headers=draft.headers)
            if draft.text
            else Reading()
        )
        repair_offer(reading.paste)
    fix_place = st.container(key="own-fixes")
    with st.container(key="own-call"):
        table_place = st.container()
        settings = given_settings(draft, reading)

with outcome_side, st.container(key="own-outcome"):
    outcome = run_check(draft, settings)
    show_verdict(draft, outcome)
report = outcome.report
with editor_place:
    mark_lines(draft, report.findings if report else (), outcome.error)
with table_place:
    call_table(draft, reading, outcome)
with fix_place, st.container():
    fix_card(draft, outcome)
with outcome_side, st.container(key="own-picture"):
    show_picture(outcome)
with fix_place:
    search_for_fix(outcome)
if not report:
    st.stop()

with st.container():
    if pair := fault_and_fix(draft, outcome):
        paired_player(*pair, key="own-pair", start="finding")
with st.container(horizontal=True, vertical_alignment="center"):
    titles = pair and ("Fault", "Fix")
    export_menu(pair or report, key="own-export", player="own-pair" if pair else PLAYER, titles=titles)
    wants_outputs = report.outputs and st.toggle("Show the output arrays")
    wants_ptx = st.toggle("Show the compiled code (PTX)")
if wants_outputs:
    output_arrays(report)
if wants_ptx:
    ptx_listing(report)
speed_place = st.container(key="own-speed")
timing(outcome)
if runs := Runs.of(report):
    Renderer().draw(gpu_runs_layout(runs, "own-runs", report.trace.title))
if race := first_race(report):
    small_chart(race_figure(report, race, current_theme()), key="own-race", export=True)
st.subheader(heading(report), anchor=False)
move_to(outcome, overview(report, key="own-overview", choosable=not (outcome.swept or pair)))
if report.trace.totals:
    st.html(totals_html({"Total": report}))
with speed_place:
    speed(outcome)

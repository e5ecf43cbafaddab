"""Your kernel: paste a reduction, and get the diagnosis and the picture."""

import streamlit as st

from reduction_lab.engine.figures.charts.histogram import Runs
from reduction_lab.engine.figures.charts.race import first_race, race_figure
from reduction_lab.engine.own.checker.compile_paste import Reading, read, warm_up
from reduction_lab.engine.server.access import own_kernels_allowed
from reduction_lab.pages.widgets.editor import ask_for_check, current_draft, editor
from reduction_lab.pages.widgets.export import export_menu
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.overview import overview
from reduction_lab.pages.widgets.own_check import move_to, ptx_listing, refusal, run_check, sweep_summary
from reduction_lab.pages.widgets.own_launch import launch_form, parameter_table
from reduction_lab.pages.widgets.own_source import repair_offer, source_bar
from reduction_lab.pages.widgets.panels import findings_list, result_panel
from reduction_lab.pages.widgets.player import player
from reduction_lab.pages.widgets.runs import gpu_runs
from reduction_lab.pages.widgets.small_chart import small_chart
from reduction_lab.pages.widgets.theme import current_theme

if not own_kernels_allowed(st.get_option("server.address"), st.context.headers.get("Host")):
    st.subheader("This page is off", anchor=False)
    st.markdown(
        "It compiles and runs whatever is pasted into it, and this server can be reached from other "
        "machines. To check a kernel, run `reduction-lab` on your own computer. If this is your server and "
        "you trust everyone who can reach it, start it with `--allow-own-kernels`."
    )
    st.stop()

warm_up()
draft = current_draft()
code_side, launch_side = st.columns([3, 2], gap="medium")
with code_side:
    source_bar(draft)
    editor_place, code_notices = st.container(), st.container(gap="xsmall")
with code_notices:
    reading = compute(read, doing="Reading", text=draft.text) if draft.text else Reading()
with launch_side:
    settings = launch_form(reading)
    with st.container(horizontal=True):
        check_now = st.button("Check", type="primary", width="stretch", on_click=ask_for_check)
        sweep_now = st.button(
            "Sweep: try to break it",
            width="stretch",
            on_click=ask_for_check,
            help="Tries one value, ragged sizes, more blocks, negative and fractional data.",
        )
    outcome = run_check(draft, settings, check_now, sweep_now)
    report = outcome.report
    if outcome.swept:
        sweep_summary(outcome.swept)
    if report:
        result_panel(report)

with editor_place:
    editor(draft, report.findings if report else (), outcome.error)
with code_notices:
    repair_offer(draft, reading.paste)
    if draft.checked not in (None, draft.text):
        st.info(
            "The code has changed since this check. Press **Check**, or Ctrl+Enter.", icon=":material/edit:"
        )
    if outcome.error:
        refusal(outcome.error)
    if report:
        findings_list(report, player="own-player")
    parameter_table(outcome.roles)
if not report:
    st.stop()

player(report, key="own-player", start="finding")
with st.container(horizontal=True, vertical_alignment="center"):
    export_menu(report, key="own-export", player="own-player")
    wants_ptx = st.toggle("Show the PTX beside the source")
if wants_ptx:
    ptx_listing(report)
gpu_runs(Runs.of(report), key="own-runs")
if race := first_race(report):
    small_chart(race_figure(report, race, current_theme()), key="own-race", export=True)
move_to(overview(report, key="own-overview", choosable=not outcome.swept))

"""Your kernel: paste a reduction, and get the diagnosis and the picture."""

import streamlit as st

from reduction_lab.engine.figures.charts.histogram import Runs
from reduction_lab.engine.figures.charts.race import first_race, race_figure
from reduction_lab.engine.figures.summary.panels import totals_html
from reduction_lab.engine.figures.summary.result_panel import result_html
from reduction_lab.engine.own.checker.compile_paste import Reading, read, warm_up
from reduction_lab.engine.server.access import own_kernels_allowed
from reduction_lab.engine.teaching.layouts.gpu_runs import gpu_runs_layout
from reduction_lab.pages.widgets.frame.theme import current_theme
from reduction_lab.pages.widgets.jobs import compute
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.overview import overview
from reduction_lab.pages.widgets.pictures.player import paired_player, player
from reduction_lab.pages.widgets.pictures.small_chart import small_chart
from reduction_lab.pages.widgets.render import Renderer
from reduction_lab.pages.widgets.your_kernel.check import (
    move_to,
    ptx_listing,
    refusal,
    run_check,
    sweep_summary,
)
from reduction_lab.pages.widgets.your_kernel.draft import current_draft
from reduction_lab.pages.widgets.your_kernel.editor import editor, mark_lines
from reduction_lab.pages.widgets.your_kernel.fix import (
    fault_and_fix,
    findings_beside_fix,
    fix_card,
    search_for_fix,
)
from reduction_lab.pages.widgets.your_kernel.launch import LaunchForm
from reduction_lab.pages.widgets.your_kernel.outputs import output_arrays
from reduction_lab.pages.widgets.your_kernel.parameters import parameter_table
from reduction_lab.pages.widgets.your_kernel.source import header_list, repair_offer, source_bar
from reduction_lab.pages.widgets.your_kernel.timing import timing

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
code_side, launch_side = st.container(key="own-page").columns([3, 2], gap="medium")
with code_side:
    source_bar(draft)
    editor_place, code_notices = st.container(), st.container(gap="xsmall")
with launch_side:
    form = LaunchForm(draft)
with editor_place:
    editor(draft)
with code_notices:
    header_list(draft)
    reading = (
        compute(read, doing="Reading", text=draft.text, headers=draft.headers) if draft.text else Reading()
    )
    repair_offer(reading.paste)

with launch_side, st.container(key="own-outcome"):
    outcome = run_check(draft, form.settings(reading))
    report = outcome.report
    form.show_origins(report, outcome.failing_input)
    if draft.checked not in (None, draft.text):
        st.info(
            "The code has changed since this check. Press **Check**, or Ctrl+Enter.", icon=":material/edit:"
        )
    if outcome.error:
        refusal(outcome.error)
    sweep_summary(draft, outcome)
    if report:
        st.html(result_html(report))
with editor_place:
    mark_lines(draft, report.findings if report else (), outcome.error)
with code_side, st.container(key="own-findings"):
    findings_beside_fix(outcome)
with code_side, st.container(key="own-parameters"):
    parameter_table(draft, getattr(outcome.report, "call", ()))
with launch_side, st.container(key="own-mending"):
    with st.container():
        fix_card(draft, outcome)
    search_for_fix(outcome)
if not report:
    st.stop()

with st.container():
    pair = fault_and_fix(draft, outcome)
if pair:
    paired_player(*pair, key="own-player", start="finding")
else:
    player(report, key="own-player", start="finding")
with st.container(horizontal=True, vertical_alignment="center"):
    export_menu(pair or report, key="own-export", player="own-player", titles=pair and ("Fault", "Fix"))
    wants_outputs = report.outputs and st.toggle("Show the output arrays")
    wants_ptx = st.toggle("Show the PTX beside the source")
if wants_outputs:
    output_arrays(report)
if wants_ptx:
    ptx_listing(report)
timing(outcome)
if runs := Runs.of(report):
    Renderer().draw(gpu_runs_layout(runs, "own-runs", report.trace.title))
if race := first_race(report):
    small_chart(race_figure(report, race, current_theme()), key="own-race", export=True)
move_to(outcome, overview(report, key="own-overview", choosable=not (outcome.swept or pair)))
if report.trace.totals:
    st.html(totals_html({"Total": report}))

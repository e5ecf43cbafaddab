"""Running the check of a pasted kernel, and the parts of its outcome that no other page has."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.figures.summary.panels import lines_html
from reduction_lab.engine.own import check, sweep
from reduction_lab.engine.own.checker.prepare import roles_of
from reduction_lab.engine.own.checker.ptx_listing import ptx_by_line
from reduction_lab.engine.own.infer.roles import Role
from reduction_lab.engine.own.sweeps.search import Sweep
from reduction_lab.engine.trace.data import Shown

from .editor import Draft
from .jobs import attempt, show_error
from .own_launch import corrections, fill_launch
from .text import plain

MOST_PTX_PARTS = 600


@dataclass(frozen=True)
class Outcome:
    """As far as the check came."""

    roles: tuple[Role, ...] = ()
    report: Report | None = None
    swept: Sweep | None = None
    error: LabError | None = None


def run_check(draft: Draft, settings: dict[str, Any], check_now: bool, sweep_now: bool) -> Outcome:
    """A sweep, and the choice of a block, last until the code or a setting changes."""
    if draft.checked is None:
        return Outcome()
    request = {"source": draft.checked, "audience": "page", **settings}
    request["args"] = settings["args"] | corrections(draft.checked)
    state = st.session_state
    if state.get("own-request") != repr(request):
        state.update({"own-request": repr(request), "own-sweeping": False, "own-shown": {}})
    state["own-sweeping"] = sweep_now or (state["own-sweeping"] and not check_now)
    roles: tuple[Role, ...] = ()
    try:
        roles = attempt(roles_of, doing="Compiling", **request)
        if state["own-sweeping"]:
            swept = attempt(sweep, doing="Sweeping", **request)
            return Outcome(roles, swept.report, swept)
        return Outcome(roles, attempt(check, doing="Checking", **request, **state["own-shown"]))
    except LabError as error:
        return Outcome(roles, error=error)


def refusal(error: LabError) -> None:
    show_error(LabError(f"Line {error.line}: {error.message}") if error.line else error)


def move_to(shown: Shown | None) -> None:
    if shown:
        st.session_state["own-shown"] = {"show_pass": shown.launch, "show_block": shown.block}
        st.rerun()


def sweep_summary(swept: Sweep) -> None:
    (st.success, st.error, st.warning)[swept.exit_status](plain(swept.summary))
    with st.container(horizontal=True):
        if failed := swept.smallest:
            chosen = {"n": failed.n, "grid": failed.grid, "data": failed.data}
            st.button("Keep this input", on_click=fill_launch, args=(chosen,))
        with st.popover("Every input tried"):
            st.table([{name: str(value) for name, value in row.items()} for row in swept.to_json()["trials"]])


def ptx_listing(report: Report) -> None:
    """Each run of PTX beside the line that it came from."""
    trace = report.trace
    lines, parts = re.findall("<div.*?</div>", lines_html(trace.source, trace.language)), ptx_by_line(trace)
    rows = [
        (lines[part.line - 1] if part.source else "<div></div>")
        + f"<div>{escape(chr(10).join(part.ptx))}</div>"
        for part in parts[:MOST_PTX_PARTS]
    ]
    st.html(f'<div class="rl-code boxed rl-ptx">{"".join(rows)}</div>')
    cut = " This is its beginning." if len(parts) > MOST_PTX_PARTS else ""
    st.caption(
        f"In the order of the PTX: a line comes again where the compiler has unrolled or moved it.{cut}"
    )
    st.download_button(
        "Download the PTX", trace.ptx, "kernel.ptx", on_click="ignore", icon=":material/download:"
    )

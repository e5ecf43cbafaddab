"""Running the check of a pasted kernel, and the parts of its outcome that no other page has."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.engine.figures.summary.panels import lines_html
from reduction_lab.engine.own.checker.ptx_listing import ptx_by_line
from reduction_lab.engine.own.checker.report import CheckReport
from reduction_lab.engine.own.checker.run import check
from reduction_lab.engine.own.fix.fix import FixResult
from reduction_lab.engine.own.sweeps.search import Sweep, sweep
from reduction_lab.engine.server.jobs.request import JobRequest

from ..jobs import attempt, show_error
from ..text import plain
from .draft import Draft, current_draft

MOST_PTX_PARTS = 600


@dataclass
class Kept:
    """What lasts until the code or a setting changes."""

    key: bytes = b""
    sweeping: bool = False
    shown: dict[str, int] = field(default_factory=dict)
    fix_result: FixResult | None = None
    searched: bool = False
    """Whether the search for a fix has ended."""
    timings: int = 0
    """How often the reader has asked for its time."""


@dataclass(frozen=True)
class Outcome:
    """The results of a check, as far as it came before any error."""

    request: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `check` that give the report."""
    kept: Kept = field(default_factory=Kept)
    report: CheckReport | None = None
    swept: Sweep | None = None
    error: LabError | None = None

    @property
    def wants_search(self) -> bool:
        return bool(self.report and self.report.verdict == "faulty" and not self.kept.searched)

    @property
    def failing_input(self) -> dict[str, Any]:
        """The settings at which the sweep failed. They name the operation, which few inputs may not show."""
        failed = self.swept and self.swept.smallest
        if not failed or not self.report:
            return {}
        found = {"n": failed.n, "grid": failed.grid, "data": failed.data}
        return found if "expect" in self.request else found | {"op": self.report.trace.op or "none"}


def run_check(draft: Draft, settings: dict[str, Any]) -> Outcome:
    if draft.checked is None:
        return Outcome()
    request = {"source": draft.checked, "audience": "page", "headers": dict(draft.headers), **settings}
    key, kept = JobRequest(check, request).key(), st.session_state.get("own-kept", Kept())
    if draft.asked or kept.key != key:
        kept = st.session_state["own-kept"] = Kept(key, draft.asked == "sweep")
        draft.asked = None
    outcome = Outcome(request, kept)
    try:
        if not kept.sweeping:
            return replace(outcome, report=attempt(check, doing="Checking", **request, **kept.shown))
        swept = attempt(sweep, doing="Sweeping", **request)
        outcome = replace(outcome, report=swept.report, swept=swept)
        return replace(outcome, request=request | outcome.failing_input)
    except LabError as error:
        return replace(outcome, error=error)


def refusal(error: LabError) -> None:
    show_error(LabError(f"Line {error.line}: {error.message}") if error.line else error)


def move_to(outcome: Outcome, shown: Shown | None) -> None:
    if shown:
        outcome.kept.shown = {"show_pass": shown.launch, "show_block": shown.block}
        st.rerun()


def sweep_summary(outcome: Outcome) -> None:
    if not (swept := outcome.swept):
        return
    (st.success, st.error, st.warning)[swept.exit_status](plain(swept.summary))
    with st.container(horizontal=True):
        if chosen := outcome.failing_input:
            st.button("Keep this input", on_click=lambda: current_draft().begin_with(chosen))
        with st.popover("Every input tried"):
            st.table([{name: str(value) for name, value in row.items()} for row in swept.to_json()["trials"]])


def source_lines(source: str, language: str) -> list[str]:
    """Each line of the source, as HTML."""
    return re.findall("<div.*?</div>", lines_html(source, language))


def ptx_listing(report: Report) -> None:
    """Each run of PTX beside the line that it came from."""
    trace = report.trace
    lines, parts = source_lines(trace.source, trace.language), ptx_by_line(trace)
    rows = [
        (lines[part.line - 1] if part.source else "<div></div>")
        + f"<div>{escape(chr(10).join(part.ptx))}</div>"
        for part in parts[:MOST_PTX_PARTS]
    ]
    st.html(f'<div class="rl-code boxed rl-ptx">{"".join(rows)}</div>')
    cut = " This is its beginning." if len(parts) > MOST_PTX_PARTS else ""
    st.caption(
        "PTX is the code that the compiler made. A source line appears again where it was unrolled or "
        f"moved.{cut}"
    )
    st.download_button(
        "Download the PTX", trace.ptx, "kernel.ptx", on_click="ignore", icon=":material/download:"
    )

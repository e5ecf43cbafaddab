"""The outcome of a check, in the order of its importance: verdict, first finding, picture, and the rest."""

import streamlit as st

from reduction_lab.engine.core.markup import coded_html, element, tag
from reduction_lab.engine.figures.summary.panels import findings_html
from reduction_lab.engine.figures.summary.result_panel import result_details_html, verdict_html

from ..pictures.player import player
from ..web_files import read
from .check import Outcome, refusal, sweep_summary
from .draft import Draft

PLAYER = "own-player"
_ANY_DATA = (
    "No branch or address depends on the data. So at this launch, no input values can cause a race "
    "condition or an access out of bounds."
)
_OFFERS = (
    "whether the answer is right, and what the kernel computed",
    "each bug, such as a race condition or an index out of bounds, on its line",
    "a picture of the step at which it happens",
    "a fix that has been tested",
)


def show_verdict(draft: Draft, outcome: Outcome) -> None:
    """Everything above the picture. With a finding, the details of the result wait below it."""
    report = outcome.report
    if draft.checked is None:
        offers = element("ul", "", *(tag("li", "", each) for each in _OFFERS))
        st.html(
            element("div", "rl-own-welcome", tag("b", "", "Paste a kernel and press Check, to see:"), offers)
        )
    elif draft.checked != draft.text:
        st.info(
            "The code has changed since this check. Press **Check**, or Ctrl+Enter.", icon=":material/edit:"
        )
    if outcome.error:
        refusal(outcome.error)
    sweep_summary(outcome)
    if report:
        st.html(verdict_html(report))
        st.html(_findings(outcome, slice(1)) if report.findings else _details(outcome))


def show_picture(outcome: Outcome) -> None:
    """The picture of the first finding's step, and what did not fit above it."""
    if report := outcome.report:
        player(report, key=PLAYER, start="finding", compact=True)
        st.components.v2.component("reduction_lab_fit", js=read("your_kernel/fit.js"))(key="own-fit")
        if len(report.findings) > 1:
            st.html(_findings(outcome, slice(1, None)))
        if report.findings:
            st.html(_details(outcome))
        if report.notes:
            notes = element("ul", "", *(element("li", "", coded_html(note)) for note in report.notes))
            st.html(element("div", "rl-own-notes", tag("b", "", "About this check"), notes))


def _details(outcome: Outcome) -> str:
    report = outcome.report
    assert report
    details = result_details_html(report)
    if not (report.findings or report.trace.excuse):
        details += findings_html(report)
        if report.trace.any_data and report.trace.checked == "all":
            details += tag("p", "rl-note", _ANY_DATA)
    return details


def _findings(outcome: Outcome, which: slice) -> str:
    """Once a fix has passed its tests, the findings' advice describes that fix."""
    assert outcome.report
    findings = outcome.report.findings[which]
    if outcome.kept.searched and (fix_result := outcome.kept.fix_result):
        findings = tuple(map(fix_result.advised, findings))
    return findings_html(outcome.report, PLAYER, findings)

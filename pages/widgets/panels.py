"""The result, the findings, the counts and source listings on a page."""

from collections.abc import Collection, Mapping

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.bench import Timed
from reduction_lab.engine.figures.summary import panels
from reduction_lab.engine.figures.summary.result_panel import result_html


def result_panel(report: Report) -> None:
    st.html(result_html(report))


def findings_list(report: Report, player: str | None = None) -> None:
    """`player` is the key of the player that a finding's "Show me" button should move."""
    st.html(panels.findings_html(report, player))


def costs_tables(reports: Mapping[str, Report]) -> None:
    st.html(panels.costs_html(reports))


def totals_table(report: Report) -> None:
    if report.trace.totals:
        st.html(panels.totals_html({"Total": report}))


def times_panel(times: Mapping[str, Timed | None]) -> None:
    st.html(panels.times_html(times))


def source_listing(source: str, language: str = "numba", lit: Collection[int] = ()) -> None:
    st.html(panels.listing_html(source, language, lit))


def source_difference(
    before: str, after: str, language: str = "numba", titles: tuple[str, str] = ("Fault", "Fix")
) -> None:
    st.html(panels.difference_html(before, after, language, titles))

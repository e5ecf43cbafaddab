"""The player on a page. Playing, stepping and pointing all happen in the browser, with no rerun."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.block.cells import Overlay
from reduction_lab.engine.figures.block.step_scenes import View
from reduction_lab.engine.figures.payload import Choice, Start, packed_player

from ..jobs import compute
from .component import on_phone, show


def player(
    report: Report,
    *,
    key: str,
    start: Start = 0,
    url_key: str | None = None,
    overlay: Overlay = "values",
    view: View | None = None,
    source: bool = True,
    counts: Sequence[str] = (),
    compact: bool = False,
) -> None:
    """`start` is a step, or "finding" for that of the first finding.

    `url_key` keeps the step in the URL under that key, and the reader's `view` and `overlay` under theirs.
    `counts` and `compact` are those of `player_payload`.
    """
    shown = {"overlay": overlay, "view": view, "counts": tuple(counts), "compact": compact}
    _play((report,), key, url_key, start=start, source=source, **shown)


def paired_player(
    left: Report,
    right: Report,
    *,
    key: str,
    titles: tuple[str, str] = ("Fault", "Fix"),
    start: Start = 0,
    url_key: str | None = None,
    overlay: Overlay = "values",
    view: View | None = None,
    counts: Sequence[str] = (),
    compact: bool = False,
) -> None:
    """Two runs side by side, stepping together."""
    shown = {"overlay": overlay, "view": view, "counts": tuple(counts), "compact": compact}
    _play((left, right), key, url_key, titles=titles, start=start, **shown)


@st.fragment
def _play(reports: tuple[Report, ...], key: str, url_key: str | None, **options: Any) -> None:
    """Only the view and overlay on show are drawn. The player asks for another, which reruns this alone."""
    chosen: Any = st.session_state.get(key, {}).get("wanted") or (st.query_params if url_key else {})
    only = Choice(chosen.get("view"), chosen.get("overlay"))
    payload = compute(packed_player, doing="Drawing", reports=reports, phone=on_phone(), only=only, **options)
    show("player", payload, key, name=key, urlKey=url_key)

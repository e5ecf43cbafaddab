"""The player on a page. Playing, stepping and pointing all happen in the browser, with no rerun."""

from typing import Any

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.block.cells import Overlay
from reduction_lab.engine.figures.block.step_scenes import View
from reduction_lab.engine.figures.payload import Start, packed_player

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
) -> None:
    """`start` is a step, or "finding" for that of the first finding.

    `url_key` keeps the step in the URL under that key, and the reader's `view` and `overlay` under theirs.
    """
    _play((report,), key, url_key, start=start, overlay=overlay, view=view, source=source)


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
) -> None:
    """Two runs side by side, stepping together."""
    _play((left, right), key, url_key, titles=titles, start=start, overlay=overlay, view=view)


def _play(reports: tuple[Report, ...], key: str, url_key: str | None, **options: Any) -> None:
    payload = compute(packed_player, doing="Drawing", reports=reports, phone=on_phone(), **options)
    show("player", payload, key, name=key, urlKey=url_key)

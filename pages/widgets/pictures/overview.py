"""The whole reduction on a page, with the choice of a block to step into."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.engine.figures.payload import overview_payload, packed

from ..jobs import attempt, compute
from ..link import Link
from .component import on_phone, show


class ShownBlock:
    """Which block the player shows: kept in the link, and the first again when the settings change."""

    def __init__(self, link: Link, settings: object) -> None:
        self.link = link
        self.keys = link.number("show_pass", 0, 2**31, 0), link.number("show_block", 0, 2**31, 0)
        if not link.arriving and st.session_state.get(link.key("settings")) != settings:
            self._set(Shown())
        st.session_state[link.key("settings")] = settings

    def run(self, function: Callable[..., Report], **arguments: Any) -> Report:
        """`compute`, falling back on the first block where this run has no such block."""
        launch, block = (st.session_state[key] for key in self.keys)
        if launch or block:
            try:
                return attempt(function, **arguments, show_pass=launch, show_block=block)
            except InputError as error:
                report = compute(function, **arguments)
                self._set(Shown())
                if self.link.arriving:
                    self.link.problems.append(
                        f"This link is not valid. {error.message} Showing the first block."
                    )
                return report
        return compute(function, **arguments)

    def _set(self, shown: Shown) -> None:
        st.session_state.update(dict(zip(self.keys, (shown.launch, shown.block), strict=True)))


def overview(report: Report, *, key: str, choosable: bool = True) -> Shown | None:
    """Returns the block that the reader has just chosen, if it is not the one shown."""
    shown, passes = report.trace.shown, report.trace.passes
    choosable = choosable and sum(math.prod(each.grid) for each in passes) > 1
    picked = _pickers(report, key) if choosable else shown
    clicked = show("overview", packed(overview_payload(report, phone=on_phone())), key, choosable=choosable)
    chosen = Shown(int(clicked["launch"]), int(clicked["block"])) if clicked else picked
    return None if chosen == shown else chosen


def _pickers(report: Report, key: str) -> Shown:
    shown, passes = report.trace.shown, report.trace.passes
    last = math.prod(passes[shown.launch].grid) - 1
    keys = f"{key}-pass", f"{key}-block"
    # The pickers follow a choice made in any other way.
    if keys[0] not in st.session_state or st.session_state.get(f"{key}-follows") != (
        shown,
        len(passes),
        last,
    ):
        st.session_state.update({keys[0]: shown.launch, keys[1]: shown.block})
    st.session_state[f"{key}-follows"] = shown, len(passes), last
    with st.container(horizontal=True, vertical_alignment="bottom"):
        launch = st.selectbox("Pass", range(len(passes)), key=keys[0], width=90)
        block = st.number_input("Block", 0, last, key=keys[1], width=190)
        st.caption(
            f"Choose a block from 0 to {last:,}, or click one below, to watch it in the picture above."
        )
    return Shown(launch, block if launch == shown.launch else 0)

"""The one way that a page runs anything: through the room's queue, with a progress bar and clean errors."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.text import counted, visible
from reduction_lab.engine.server.jobs.request import JobRequest
from reduction_lab.engine.server.jobs.room import Room, Status

from .text import plain

T = TypeVar("T")

PATIENCE = 0.35
"""Seconds before a bar appears: a quick change should not make the page jump."""
TICK = 0.15

ROOM = Room()


def compute(function: Callable[..., T], /, *, doing: str = "Running", again: object = 0, **kwargs: Any) -> T:
    """Like `attempt`, but a refusal is shown and ends the page there: draw the controls first."""
    try:
        return attempt(function, doing=doing, again=again, **kwargs)
    except LabError as error:
        show_error(error)
        st.stop()


def attempt(function: Callable[..., T], /, *, doing: str = "Running", again: object = 0, **kwargs: Any) -> T:
    """`function(**kwargs)` in a worker process, or the kept result of an equal call. Raises its LabError.

    The function must be importable. If it has a `progress` parameter, it gets `progress(fraction, text)`.
    `doing` labels the bar, and a new value of `again` runs an equal call afresh.
    """
    # Always there, bar or no bar, so that the elements below keep their places and their state.
    place = st.empty()
    with ROOM.ask(JobRequest(function, kwargs, again)) as ticket:
        shown, pause = None, PATIENCE
        while not ticket.wait(pause):
            pause = TICK
            # Here Streamlit ends a script whose user has changed a setting or left. That frees the ticket.
            st.session_state.get("waiting")
            if (bar := _bar(ticket.status, doing)) != shown:
                place.progress(*(shown := bar))
        if shown:
            place.empty()
        return ticket.result()


def _bar(status: Status, doing: str) -> tuple[int, str]:
    if status.ahead is None:
        return round(100 * status.fraction), plain(status.text or f"{doing}…")
    place = f"{counted(status.ahead, 'run')} before yours" if status.ahead else "yours is next"
    return 0, f"The server is busy with other runs: {place}."


def show_error(error: LabError) -> None:
    st.error(plain(visible(error.message)).replace("\n", "  \n"), icon=":material/error:")

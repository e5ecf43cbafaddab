"""How fast is it? The profile of a kernel that has no finding."""

import streamlit as st

from reduction_lab.engine.bench.profiler.profile import profile
from reduction_lab.engine.bench.profiler.subject import REALISTIC_N
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.figures.summary.limits import speed_html

from ..jobs import attempt, show_error
from .check import Outcome


def speed(outcome: Outcome) -> None:
    """Call it last, since it takes a second or two."""
    if not outcome.report or outcome.report.exit_status:
        return
    try:
        found = attempt(profile, doing="Profiling", enlarge=True, most_timed=REALISTIC_N, **outcome.request)
    except LabError as error:
        show_error(error)
        return
    if found.speed:
        st.html(speed_html(found.speed))

"""The Speed page's controls: measure this GPU, cancel, and download."""

import json
from uuid import uuid4

import streamlit as st

from reduction_lab.engine import bench
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.kernels import OPS

from ..jobs import attempt, show_error

_REQUEST, _RESULTS, _ERROR = "speed-request", "speed-results", "speed-error"


def measure_controls() -> None:
    """Start a benchmark, or cancel the one that is running."""
    running = _REQUEST in st.session_state
    st.selectbox("Type to measure", DTYPES, key="speed-dtype", width=130, disabled=running)
    st.selectbox("Operation", OPS, key="speed-op", width=110, disabled=running)
    if running:
        st.button("Cancel", icon=":material/stop:", on_click=st.session_state.pop, args=(_REQUEST, None))
    else:
        st.button("Measure this GPU", type="primary", icon=":material/speed:", on_click=_ask)


def _ask() -> None:
    state = st.session_state
    state[_REQUEST] = {"dtype": state["speed-dtype"], "op": state["speed-op"], "again": uuid4().hex}


def latest_results() -> bench.BenchmarkResults:
    """Finish the benchmark that was asked for, if any. Gives this reader's latest, or else the recording."""
    state = st.session_state
    if request := state.get(_REQUEST):
        try:
            state[_RESULTS] = attempt(bench.benchmark, doing="Starting the benchmark", **request)
        except LabError as error:
            state[_ERROR] = error
        del state[_REQUEST]
        st.rerun()  # to turn Cancel back into Measure
    if _ERROR in state:
        show_error(state.pop(_ERROR))
    return state.get(_RESULTS) or bench.recording()


def downloads(results: bench.BenchmarkResults) -> None:
    files = {"csv": results.to_csv(), "json": json.dumps(results.to_json(), indent=1)}
    for kind, text in files.items():
        name = f"reduction-speed.{kind}"
        st.download_button(kind.upper(), text, name, icon=":material/download:", on_click="ignore")

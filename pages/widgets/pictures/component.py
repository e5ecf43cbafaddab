"""The bridge between Streamlit and the player's script."""

from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from reduction_lab.engine.figures import assets

from ..web_files import read

LOADER = read("pictures/load_plotly.js")
"""Defines `loadPlotly(url)`."""

_component = st.components.v2.component(
    "reduction_lab_player",
    js=assets.script() + LOADER + read("pictures/bridge.js"),
    isolate_styles=False,  # Plotly's own styles live in the document
)


def plotly_url() -> str:
    # Declaring a component is the way to have Streamlit serve a folder, here the one that holds plotly.js.
    folder = declare_component("plotly", path=assets.plotly_path().parent)
    return f"component/{folder.name}/{assets.plotly_path().name}"


def on_phone() -> bool:
    """Whether the reader's browser has asked for pictures laid out for a phone."""
    return st.session_state.get("on-phone", False)


def show(kind: str, payload: tuple[str, str], key: str, **options: Any) -> Any:
    """Returns what the reader just chose in it, if anything."""
    data = {"kind": kind, "id": payload[0], "payload": payload[1], "plotly": plotly_url(), "options": options}
    return _component(
        key=key,
        data=data | {"phone": on_phone()},
        on_chosen_change=lambda: None,
        on_wanted_change=lambda: None,
        on_phone_change=lambda: st.session_state.update({"on-phone": True}),
    ).chosen

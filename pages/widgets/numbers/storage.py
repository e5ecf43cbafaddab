"""Keeps the reader's own numbers in the browser (storage.js), and takes them back in a new session."""

import uuid

import streamlit as st

from ..uploads import uploaded_name
from ..web_files import read


def answers_of(key: str) -> dict[str, str | None]:
    """The reader's answers about a table, such as which column to use, by question."""
    return st.session_state.setdefault(f"{key}-answers", {})


def keep_in_browser(key: str) -> None:
    """Call it before the fields are drawn, since it may fill the text field."""
    state = st.session_state
    session = state.setdefault(f"{key}-session", uuid.uuid4().hex)
    stored = state.get(f"{key}-storage", {}).get("stored")
    if stored and stored["session"] == session and not state.get(f"{key}-restored"):
        state[f"{key}-restored"] = True
        state[f"{key}-text"] = state.get(f"{key}-text") or stored["text"]
        answers_of(key).update(stored["answers"] | answers_of(key))
    data = {
        "entry": f".st-key-{key}-entry",
        "session": session,
        "restored": state.get(f"{key}-restored", False),
        "answers": answers_of(key),
        "file": uploaded_name(f"{key}-file"),
    }
    storage = st.components.v2.component("reduction_lab_numbers", js=read("numbers/storage.js"))
    storage(key=f"{key}-storage", data=data, on_stored_change=lambda: None)

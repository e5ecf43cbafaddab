"""The fields for the reader's own numbers, and the questions that a table may raise."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.backends.execute import require_room
from reduction_lab.engine.core.data.numbers.cells import ALL, Unclear
from reduction_lab.engine.core.data.numbers.reader import Numbers, read_numbers
from reduction_lab.engine.core.errors import LabError

from ..jobs import attempt, show_error
from ..text import plain
from ..uploads import uploaded, uploader
from .storage import answers_of, keep_in_browser

QUESTIONS = {"column": "Column", "decimal": "Decimal mark"}
ANSWERS = {
    ("column", ALL): "Every number, row by row",
    ("decimal", "point"): "A point, as in 2.5",
    ("decimal", "comma"): "A comma, as in 2,5",
}


def own_numbers(
    dtype: str, key: str = "numbers", vectors: bool = False, kept: bool = False
) -> np.ndarray | None:
    """Draws in the current container, and shows its own errors. None until there are numbers to use.

    With `vectors`, a table is read whole, as one vector per row. If they are `kept`, the browser stores them.
    """
    with st.container(key=f"{key}-entry"):
        if kept:
            keep_in_browser(key)
        row = st.container(horizontal=True)
        typed = row.text_area(
            "Type or paste numbers",
            key=f"{key}-text",
            placeholder="3 1 4 1 5 9 2 6",
            height=68,
            persist_state="session",
        )
        with row:
            uploader("Or a CSV, text or .npy file", f"{key}-file")
        upload = uploaded(f"{key}-file")
        if upload is None and not typed.strip():
            return None
        try:
            numbers = _read(
                typed if upload is None else upload, dtype, {"column": ALL} if vectors else {}, row, key
            )
            if numbers is None:
                return None
            unused = (
                " The file is used. To use the typed numbers, remove it." if upload and typed.strip() else ""
            )
            st.caption(plain(numbers.note + unused))
            return numbers.vectors() if vectors else numbers.values
        except LabError as error:
            show_error(error)
            return None


def _read(
    content: bytes | str, dtype: str, chosen: dict[str, Any], row: DeltaGenerator, key: str
) -> Numbers | None:
    """Asks whatever the reader cannot tell by itself. None while a question is open."""
    room = partial(require_room, "auto")
    try:
        return attempt(
            read_numbers, doing="Reading", content=content, dtype=dtype, require_room=room, **chosen
        )
    except Unclear as question:
        if question.option in chosen:
            raise
        answer = _ask(question, row, key)
        return None if answer is None else _read(content, dtype, chosen | {question.option: answer}, row, key)


def _ask(question: Unclear, row: DeltaGenerator, key: str) -> str | None:
    # The name holds the choices, so that an answer about one table is not taken for another.
    name, answers = repr((question.option, *question.choices)), answers_of(key)
    widget = f"{key}-{question.option}-{hash(name)}"
    if answers.get(name) in question.choices and st.session_state.get(widget) is None:
        st.session_state[widget] = answers[name]
    answer = row.selectbox(
        QUESTIONS[question.option],
        question.choices,
        index=None,
        width=230,
        format_func=lambda choice: ANSWERS.get((question.option, choice), choice),
        key=widget,
        on_change=lambda: answers.update({name: st.session_state[widget]}),
    )
    if answer is None:
        st.warning(plain(question.message))
    return answer

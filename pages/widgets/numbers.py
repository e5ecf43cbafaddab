"""The user's own numbers: typed, pasted or uploaded."""

from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.core.data.numbers.cells import ALL, Unclear
from reduction_lab.engine.core.data.numbers.reader import Numbers, read_numbers
from reduction_lab.engine.core.errors import LabError

from .jobs import attempt, show_error
from .text import plain
from .uploads import uploaded, uploader

QUESTIONS = {"column": "Column", "decimal": "Decimal mark"}
ANSWERS = {
    ("column", ALL): "Every number, row by row",
    ("decimal", "point"): "A point, as in 2.5",
    ("decimal", "comma"): "A comma, as in 2,5",
}


def own_numbers(dtype: str, key: str = "numbers", vectors: bool = False) -> np.ndarray | None:
    """Draws in the current container, and shows its own errors. None until there are numbers to use.

    With `vectors`, a table is read whole, as a vector a row.
    """
    with st.container():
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
                " The file is used: remove it to use the typed numbers." if upload and typed.strip() else ""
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
    try:
        return attempt(read_numbers, doing="Reading", content=content, dtype=dtype, **chosen)
    except Unclear as question:
        if question.option in chosen:
            raise
        answer = _ask(question, row, key)
        return None if answer is None else _read(content, dtype, chosen | {question.option: answer}, row, key)


def _ask(question: Unclear, row: DeltaGenerator, key: str) -> str | None:
    # The key holds the choices, so that an answer about one table is not taken for another.
    answer = row.selectbox(
        QUESTIONS[question.option],
        question.choices,
        index=None,
        width=230,
        format_func=lambda choice: ANSWERS.get((question.option, choice), choice),
        key=f"{key}-{question.option}-{hash(question.choices)}",
        persist_state="session",
    )
    if answer is None:
        st.warning(plain(question.message))
    return answer

"""The pasted kernel's parameters, each with the role that the check gave it, for the reader to correct."""

import re
from collections.abc import Sequence

import streamlit as st

from reduction_lab.engine.own.checker.report import CallRow

from ..text import plain
from .draft import Draft

_ROLES_HELP = (
    "Worked out from what the compiled kernel reads and writes. Choose another role, or type a value. "
    "An array takes a number to fill it with, or a role with type and size: `scratch:int32[64]`."
)


def corrections(draft: Draft) -> dict[str, str]:
    """What the reader has said of the parameters that the checked text still has, as `args`."""
    words = set(re.findall(r"\w+", draft.checked or ""))
    return {name: value for name, value in draft.roles.items() if words.issuperset(name.split("."))}


def parameter_table(draft: Draft, rows: Sequence[CallRow]) -> None:
    corrected, rows = draft.roles, [row for row in rows if row.setting == "args"]
    if not rows and not corrected:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown("**Parameters**", width="content", help=_ROLES_HELP)
        for row in rows:
            key = f"own-role-{row.name}-{row.value}"
            st.text_input(
                plain(row.name),
                row.value,
                width=132,
                key=key,
                on_change=_correct,
                args=(corrected, row.name, key),
            )
        if corrected:
            st.button("Undo my corrections", type="tertiary", on_click=corrected.clear)


def _correct(corrected: dict[str, str], name: str, key: str) -> None:
    if value := st.session_state.pop(key):
        corrected[name] = value

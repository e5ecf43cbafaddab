"""Ways to fill the editor: a starter, a file, a repair, and the way back from each."""

import streamlit as st

from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.own import limits, starters
from reduction_lab.engine.own.paste.repair import Paste, decode

from .editor import Draft
from .jobs import show_error
from .own_launch import fill_launch
from .text import plain


def source_bar(draft: Draft) -> None:
    if draft.edited:
        st.session_state["own-starter"] = None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Start from an example",
            starters.titles(),
            index=None,
            placeholder="Start from an example",
            label_visibility="collapsed",
            key="own-starter",
            on_change=_start,
            args=(draft,),
        )
        with st.popover("Open a file", icon=":material/upload_file:"):
            st.file_uploader(
                "A .py, .cu, .cuh or .ipynb file",
                key="own-file",
                max_upload_size=limits.FILE_BYTES // 2**20,
                on_change=_open,
                args=(draft,),
            )
        if draft.replaced:
            st.button("Bring back my code", icon=":material/undo:", on_click=draft.bring_back)
    if refusal := st.session_state.pop("own-refusal", None):
        show_error(refusal)


def repair_offer(draft: Draft, paste: Paste | None) -> None:
    if paste and paste.repairs:
        words, button = st.columns([4, 1], vertical_alignment="center", gap="xsmall")
        words.warning(plain(" ".join([*paste.repairs, "The check uses the repaired code."])))
        button.button("Keep the repair", width="stretch", on_click=_repair, args=(draft, paste.text))


def _repair(draft: Draft, text: str) -> None:
    draft.checked = text if draft.checked == draft.text else draft.checked
    draft.replace(text)
    draft.edited = True


def _start(draft: Draft) -> None:
    if title := st.session_state["own-starter"]:
        try:
            starter = starters.starter(title)
        except LabError as error:
            st.session_state["own-refusal"] = error
            return
        draft.replace(starter.source)
        draft.check()
        fill_launch(starter.settings, afresh=True)


def _open(draft: Draft) -> None:
    if upload := st.session_state["own-file"]:
        try:
            draft.replace(decode(upload.getvalue(), upload.name))
        except LabError as error:
            st.session_state["own-refusal"] = error
            return
        draft.edited = True

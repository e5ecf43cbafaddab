"""The controls around the editor. Whatever an example, a file or a repair replaces stays among the drafts."""

from dataclasses import replace

import streamlit as st

from reduction_lab.engine.compiler import limits
from reduction_lab.engine.compiler.paste.repair import Paste, decode
from reduction_lab.engine.compiler.paste.several_files import source_among
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.teaching import starters

from ..jobs import show_error
from ..text import plain
from .draft import Draft, Work, ask, current_draft

_EDIT, _REMOVE = "Open it in the editor", "Remove it"


def source_bar(draft: Draft) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="own-bar"):
        st.selectbox(
            "Start from an example",
            starters.titles(),
            index=None,
            placeholder="Start from an example",
            label_visibility="collapsed",
            key="own-starter",
            on_change=_start,
        )
        with st.popover("Open files", icon=":material/upload_file:"):
            key = f"own-files-{st.session_state.get('own-uploads', 0)}"
            st.file_uploader(
                "A .py, .cu or .ipynb file, and any headers of yours that it includes",
                accept_multiple_files=True,
                key=key,
                max_upload_size=limits.FILE_BYTES // 2**20,
                on_change=_open,
                args=(key,),
            )
        _check_buttons(draft)
    with st.container():
        if draft.replaced:
            st.button("Bring back my code", icon=":material/undo:", type="tertiary", on_click=_bring_back)
        if refusal := st.session_state.pop("own-refusal", None):
            show_error(refusal)


def _check_buttons(draft: Draft) -> None:
    checking = st.button("Check", type="primary", width=110, on_click=ask)
    sweeping = st.button(
        "Sweep",
        on_click=ask,
        args=("sweep",),
        help=(
            "Tries to break the kernel with other inputs: a single value, sizes that do not fill a block, "
            "more blocks, negative numbers and fractions."
        ),
    )
    if (checking or sweeping) and not draft.turn:  # a new session calls no callbacks
        draft.ask("sweep" if sweeping else "check")


def header_list(draft: Draft) -> None:
    if not draft.headers:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Headers**", width="content")
        for name in draft.headers:
            key = f"own-header-{name}"
            st.menu_button(plain(name), (_EDIT, _REMOVE), key=key, on_click=_use_header, args=(name, key))


def repair_offer(paste: Paste | None) -> None:
    if paste and paste.repairs:
        words, button = st.columns([4, 1], vertical_alignment="center", gap="xsmall")
        words.warning(plain(" ".join([*paste.repairs, "The check uses the repaired code."])))
        button.button("Keep the repair", width="stretch", on_click=_repair, args=(paste.text,))


def _repair(text: str) -> None:
    draft = current_draft()
    draft.begin(replace(draft.work, text=text), check=draft.checked == draft.text)


def _start() -> None:
    title, st.session_state["own-starter"] = st.session_state["own-starter"], None
    if not title:
        return
    try:
        starter = starters.starter(title)
    except LabError as error:
        st.session_state["own-refusal"] = error
        return
    fields = {name: str(value) for name, value in starter.settings.items()}
    current_draft().begin_example(Work(starter.source, fields, name=title))


def _open(key: str) -> None:
    draft, files = current_draft(), {}
    st.session_state["own-uploads"] = st.session_state.get("own-uploads", 0) + 1  # an empty uploader
    for upload in st.session_state[key]:
        try:
            files[upload.name] = decode(upload.getvalue(), upload.name)
        except LabError as error:
            st.session_state["own-refusal"] = LabError(f"{upload.name} was left out. {error.message}")
    if name := source_among(files, [draft.text, *draft.headers.values()]):
        text = files.pop(name)
        still = draft.headers if not draft.text.strip() or any(each in text for each in draft.headers) else {}
        earlier = draft.work if name == draft.name else Work()  # a revised file keeps its settings
        draft.begin(replace(earlier, text=text, headers=still | files, name=name))
    else:
        draft.headers |= files


def _bring_back() -> None:
    draft = current_draft()
    if work := draft.replaced:
        draft.begin(work)


def _use_header(name: str, key: str) -> None:
    draft = current_draft()
    others = {each: text for each, text in draft.headers.items() if each != name}
    if st.session_state[key] == _REMOVE:
        draft.begin(replace(draft.work, headers=others), check=draft.checked == draft.text)
    else:
        source = {draft.name or "source.cu": draft.text} if draft.text.strip() else {}
        draft.begin(replace(draft.work, text=draft.headers[name], headers=source | others, name=name))

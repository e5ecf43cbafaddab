"""An uploaded file that outlasts a visit to another page, which empties Streamlit's own uploader."""

from typing import Any

import streamlit as st

from reduction_lab.engine.core.text import quoted

from .text import plain


def uploaded(key: str) -> bytes | None:
    """What the uploader of this key holds. It can be asked before the uploader is drawn."""
    kept = st.session_state.get(_kept(key))
    return kept and kept.getvalue()


def uploaded_name(key: str) -> str | None:
    kept = st.session_state.get(_kept(key))
    return kept and kept.name


def uploader(label: str, key: str, **options: Any) -> None:
    with st.container(gap="xsmall"):
        in_sight = st.file_uploader(label, key=key, on_change=_keep, args=(key,), **options)
        if not in_sight and (kept := st.session_state.get(_kept(key))):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Using {plain(quoted(kept.name))}", width="content")
                st.button("Remove", key=f"{key}-remove", icon=":material/close:", on_click=_keep, args=(key,))


def _kept(key: str) -> str:
    return f"{key}-kept"


def _keep(key: str) -> None:
    st.session_state[_kept(key)] = st.session_state.get(key)

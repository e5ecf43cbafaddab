"""The pasted kernel's parameters, each with the role that the check gave it, for the reader to correct."""

import re
from collections.abc import Sequence

import streamlit as st

from reduction_lab.engine.compiler.arguments import ARRAY_ROLES
from reduction_lab.engine.own.options import SCALAR_ROLES
from reduction_lab.engine.own.planning.setup import Role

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


def parameter_table(draft: Draft, roles: Sequence[Role]) -> None:
    corrected = draft.roles
    if not roles and not corrected:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown("**Parameters**", width="content", help=_ROLES_HELP)
        for role in roles:
            kind = role.parameter.dtype + (
                f"[{','.join(':' * role.parameter.ndim)}]" if role.parameter.ndim else ""
            )
            now = corrected.get(role.name) or {"value": str(role.value), "unknown": None}.get(
                role.role, role.role
            )
            offered = list(
                dict.fromkeys([*filter(None, [now]), *(ARRAY_ROLES if role.parameter.ndim else SCALAR_ROLES)])
            )
            key = f"own-role-{role.name}-{kind}-{now}"
            st.selectbox(
                f"{plain(role.name)} :gray[{plain(kind)}]",
                offered,
                index=0 if now else None,
                placeholder="Type its value",
                accept_new_options=True,
                width=132,
                key=key,
                on_change=_correct,
                args=(corrected, role.name, key),
            )
        if corrected:
            st.button("Undo my corrections", type="tertiary", on_click=corrected.clear)


def _correct(corrected: dict[str, str], name: str, key: str) -> None:
    if value := st.session_state.pop(key):
        corrected[name] = value

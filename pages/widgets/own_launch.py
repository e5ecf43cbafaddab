"""The questions about a pasted kernel: its launch, its data, and its parameters."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.core.wording import LABELS
from reduction_lab.engine.data.patterns import PATTERNS
from reduction_lab.engine.own.checker.compile_paste import Reading
from reduction_lab.engine.own.infer.roles import Role
from reduction_lab.engine.own.options import ARRAY_ROLES, SCALAR_ROLES, operations
from reduction_lab.engine.own.outline import HostLaunch

from .numbers import own_numbers
from .text import plain

OWN_NUMBERS = "own numbers"
_QUESTIONS = {
    "n": ("required", "How many values. For a 2-D array, rows x columns: 64x16."),
    "block": ("required", "As in your launch: 256, or 16x16."),
    "grid": ("a thread an input", "The grid. If you leave it empty, the report says what it was."),
    "shared_bytes": ("none", "Dynamic shared memory: third in <<<...>>>, fourth in Numba's [...]."),
    "dtype": ("from the code", None),
    "op": ("from the code", None),
    "data": ("", None),
    "result": ("from the code", None),
    "passes": ("none", "Launch the kernel again on its own partial results, until one is left."),
    "arg": ("NAME=VALUE", "Macros, constants and template parameters: TILE=64 T=float."),
}
"""Each setting, with what an empty control means, and its help."""
_MOST_OFFERED = 2**20
"""A benchmark's n would only run into the time limit, so the reader is left to choose one."""
_ROLES_HELP = (
    "Worked out from what the compiled kernel reads and writes. Choose another role, or type a value. "
    "An array takes a number to fill it with, or a role with type and size: `scratch:int32[64]`."
)
_CHOICES = {
    "dtype": {dtype: dtype for dtype in DTYPES},
    "op": {op: op for op in operations()} | {"none": "something else"},
    "data": {name: name for name in (*PATTERNS, OWN_NUMBERS)},
    "result": {"first": "in out[0]", "partials": "one a block", "inplace": "in input[0]"},
    "passes": {"separate": "separately", "inplace": "in place"},
}


def fill_launch(settings: Mapping[str, Any], afresh: bool = False) -> None:
    """From a callback: sets the controls. `afresh` empties those that `settings` leaves out."""
    if afresh:
        settings = {**dict.fromkeys(_QUESTIONS, ""), **dict.fromkeys(_CHOICES), "data": "digits", **settings}
        st.session_state["own-roles"] = {}
    for name, value in settings.items():
        st.session_state[f"own-{name}"] = value if name in _CHOICES else str(value)


def launch_form(reading: Reading) -> dict[str, Any]:
    """The keywords for `check`, without those left open."""
    launches = dict(reading.launches)
    chosen: dict[str, Any] = {}
    # Always there: if the fields below moved when a paste is read, they would lose what is being typed.
    with st.container():
        if len(launches) > 1:
            chosen["kernel"] = st.selectbox(
                LABELS["kernel"],
                list(launches),
                index=None,
                placeholder=f"Which of the {len(launches)}?",
                key=f"own-kernel-{hash(tuple(launches))}",
                persist_state="session",
            )
        _offer(launches.get(chosen.get("kernel", next(iter(launches), ""))))

    cells = (cell for count in (2, 2, 3, 3) for cell in st.columns(count, gap="xsmall"))
    for name, (empty, explanation) in _QUESTIONS.items():
        with next(cells):
            chosen[name] = _ask(name, empty, explanation)
    constants = chosen.pop("arg")
    if chosen["data"] == OWN_NUMBERS:
        numbers = own_numbers(chosen["dtype"] or "float64", key="own-numbers")
        chosen["data"] = [] if numbers is None else numbers if chosen["dtype"] else numbers.tolist()
    chosen["args"] = {name: value for name, _, value in (word.partition("=") for word in constants.split())}
    return {name: value for name, value in chosen.items() if not isinstance(value, str | None) or value}


def corrections(source: str) -> dict[str, str]:
    """What the reader has said of the parameters that this text still has, as `args`."""
    said, words = st.session_state.setdefault("own-roles", {}), set(re.findall(r"\w+", source))
    return {name: value for name, value in said.items() if words.issuperset(name.split("."))}


def parameter_table(roles: Sequence[Role]) -> None:
    corrected = st.session_state.setdefault("own-roles", {})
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


def _offer(host: HostLaunch | None) -> None:
    if host and host.shape and math.prod(host.shape) > _MOST_OFFERED:
        host = replace(host, shape=None, grid=None)
    found = host.settings if host else {}
    if host and any(st.session_state.get(f"own-{name}") != str(value) for name, value in found.items()):
        listed = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in found.items())
        st.button(
            f"Use the launch on line {host.line}: {listed}",
            icon=":material/input:",
            width="stretch",
            on_click=fill_launch,
            args=(found,),
        )


def _ask(name: str, empty: str, explanation: str | None) -> str | None:
    label = LABELS[name]
    shared: dict[str, Any] = {
        "placeholder": empty,
        "help": explanation,
        "key": f"own-{name}",
        "persist_state": "session",
    }
    if name not in _CHOICES:
        return st.text_input(label, max_chars=500, **shared).strip()
    words = _CHOICES[name]
    return st.selectbox(label, list(words), 0 if name == "data" else None, words.__getitem__, **shared)

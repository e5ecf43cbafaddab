"""The settings that the reader has given, as keywords of `check`."""

import re
from collections.abc import Mapping
from typing import Any

import streamlit as st

from reduction_lab.engine.compiler.arguments import number
from reduction_lab.engine.core.check_settings import CHECK_SETTINGS
from reduction_lab.engine.own.checker.compile_paste import Reading

from ..numbers.entry import own_numbers
from .draft import Draft

OWN_NUMBERS = "own numbers"


def given_settings(draft: Draft, reading: Reading) -> dict[str, Any]:
    """If the data is the reader's own, this draws the field for those numbers."""
    chosen: dict[str, Any] = {name: value for name, value in draft.fields.items() if name in CHECK_SETTINGS}
    if chosen.get("kernel") not in dict(reading.launches):  # it was renamed or deleted since it was chosen
        chosen.pop("kernel", None)
    words = (word.partition("=") for word in chosen.pop("arg", "").split())
    chosen["args"] = {name: value for name, _, value in words} | given_parameters(draft)
    if "seconds" in chosen:
        chosen["seconds"] = number(chosen["seconds"].removesuffix("s")) or chosen["seconds"]
    if chosen.get("data") == OWN_NUMBERS:
        chosen["data"] = _own_numbers(draft, chosen.get("dtype"))
    return chosen


def given_parameters(draft: Draft) -> dict[str, str]:
    """The reader's values for the parameters and constants that the code still has."""
    words = set(re.findall(r"\w+", " ".join([draft.checked or draft.text, *draft.headers.values()])))
    return {name: value for name, value in draft.roles.items() if words.issuperset(re.findall(r"\w+", name))}


def listed(fields: Mapping[str, str]) -> str:
    """Settings in the page's own words, such as "Threads per block 256"."""
    return ", ".join(
        f"{each.label} {each.choices.get(fields[name], fields[name])}"
        for name, each in CHECK_SETTINGS.items()
        if name in fields
    )


def _own_numbers(draft: Draft, dtype: str | None) -> Any:
    """The browser keeps the typed text in the draft. A draft with other numbers gets a new field."""
    key = f"own-numbers-{draft.numbers_version}"
    st.session_state.setdefault(f"{key}-text", draft.fields.get("numbers", ""))
    numbers = own_numbers(dtype or "float64", key=key)
    return [] if numbers is None else numbers if dtype else numbers.tolist()

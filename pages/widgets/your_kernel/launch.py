"""The settings of a check. An empty field leaves its setting to the source, and shows what came of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.compiler import limits
from reduction_lab.engine.compiler.arguments import number
from reduction_lab.engine.compiler.outline import HostLaunch
from reduction_lab.engine.core.data.patterns import PATTERNS
from reduction_lab.engine.core.markup import tag
from reduction_lab.engine.core.number_types import INPUT_TYPES
from reduction_lab.engine.core.wording import LABELS
from reduction_lab.engine.own.checker.compile_paste import Reading
from reduction_lab.engine.own.options import choices_of

from ..numbers.entry import own_numbers
from ..text import plain
from .draft import Draft, ask
from .origins import Origin, origins, overridden, taken

OWN_NUMBERS = "own numbers"


@dataclass(frozen=True)
class _Field:
    empty: str
    """What leaving it empty means."""
    help: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its words. Without any, the value is typed."""


_FIELDS = {
    "n": _Field("such as 1000", "How many values. For a 2-D array, rows x columns: 64x16."),
    "block": _Field("such as 256", "As in your launch: 256, or 16x16."),
    "grid": _Field("automatic", "The grid. Left empty, it is your launch's, or else just covers the input."),
    "shared_bytes": _Field(
        "automatic", "Dynamic shared memory: third in <<<...>>>, fourth in Numba's [...]."
    ),
    "op": _Field(
        "automatic",
        "What the kernel should compute. Left empty, it is recognised from what the kernel does.",
        choices_of("op"),
    ),
    "data": _Field("automatic", None, {name: name for name in (*PATTERNS, OWN_NUMBERS)}),
    "dtype": _Field("automatic", "The type of the input.", {dtype: dtype for dtype in INPUT_TYPES}),
    "per": _Field(
        "automatic",
        "For an input of rows x columns, where each row or each column has an answer of its own.",
        choices_of("per"),
    ),
    "epsilon": _Field(
        "automatic", "What layernorm and rmsnorm add under the square root: 1e-5 unless given."
    ),
    "result": _Field(
        "automatic", None, {"first": "in out[0]", "partials": "one a block", "inplace": "in input[0]"}
    ),
    "passes": _Field(
        "none",
        "Launch the kernel again on its own partial results, until one is left.",
        {"separate": "separately", "inplace": "in place"},
    ),
    "arg": _Field("NAME=VALUE", "Macros, constants and template parameters: TILE=64 T=float."),
    "seconds": _Field(f"{limits.RUN_SECONDS:g} s", "Seconds that the CPU model may spend on one run."),
}
_FIRST = ("n", "block", "grid", "shared_bytes", "op", "data")
"""The rest are folded away."""


class LaunchForm:
    """Drawn before the source is read, so that the fields never lag behind the draft."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.host: HostLaunch | None = None
        self._notes: dict[str, Any] = {}
        self._above = st.container(gap="xsmall")
        self._ask(*_FIRST)
        self._numbers = st.container()
        folded = [name for name in _FIELDS if name not in _FIRST]
        more = st.container(key="own-more")
        with more.expander("More settings", key="own-more-open"):
            self._ask(*folded)
        if given := listed({name: draft.fields[name] for name in folded if name in draft.fields}):
            more.html(tag("span", "rl-folded", given))
        self._buttons()
        # Below the buttons, which would otherwise move away from the click that ends an edit.
        self._below = st.container(gap="xsmall")

    def settings(self, reading: Reading) -> dict[str, Any]:
        """The keywords of `check`. It reads the rest of the launch from the source by itself."""
        launches = dict(reading.launches)
        with self._above:
            kernel = self._ask_kernel(list(launches))
        self.host = launches.get(kernel or "") if len(launches) > 1 else next(iter(launches.values()), None)
        chosen: dict[str, Any] = {name: value for name, value in self.draft.fields.items() if name in _FIELDS}
        words = (word.partition("=") for word in chosen.pop("arg", "").split())
        chosen["args"] = {name: value for name, _, value in words}
        if "seconds" in chosen:
            chosen["seconds"] = number(chosen["seconds"].removesuffix("s")) or chosen["seconds"]
        if chosen.get("data") == OWN_NUMBERS:
            chosen["data"] = self._own_numbers(chosen.get("dtype"))
            self.host = self.host and replace(self.host, shape=None)
        self._offer_earlier()
        self._show_overrides()
        self.show_origins(None, {})
        return chosen | ({"kernel": kernel} if kernel else {})

    def show_origins(self, report: Report | None, swept: Mapping[str, Any]) -> None:
        """`swept` has the settings that the sweep chose for the report."""
        if report:  # `check` was handed the source's n and block, and cannot know that they were read
            report.trace.sources.update(
                dict.fromkeys(taken(self.host).keys() - {*self.draft.fields, *swept}, "read")
            )
        found = origins(self.host, report.trace if report else None)
        found |= {name: Origin(str(value), "from the sweep", "assumed") for name, value in swept.items()}
        for name, place in self._notes.items():
            if name in self.draft.fields:
                place.html('<div class="rl-given"></div>')
            elif origin := found.get(name):
                value = tag("b", "", _FIELDS[name].choices.get(origin.value, origin.value))
                place.html(f'<div class="rl-used {origin.tone}">{value} {origin.words}</div>')

    def _show_overrides(self) -> None:
        if not self.host or not (written := overridden(self.host, self.draft.fields)):
            return
        said = ", ".join(
            f"{LABELS[n]} {value}" if value else f"its own {LABELS[n]}" for n, value in written.items()
        )
        with self._below.container(horizontal=True, vertical_alignment="center", key="own-overridden"):
            st.markdown(f"**You override line {self.host.line}**, which has {plain(said)}.")
            st.button("Use the source's", on_click=self.draft.fill, args=(dict.fromkeys(written, ""),))

    def _buttons(self) -> None:
        with st.container(horizontal=True):
            checking = st.button("Check", type="primary", width="stretch", on_click=ask)
            sweeping = st.button(
                "Sweep: try to break it",
                width="stretch",
                on_click=ask,
                args=("sweep",),
                help="Tries one value, ragged sizes, more blocks, negative and fractional data.",
            )
        if (checking or sweeping) and not self.draft.turn:  # a new session calls no callbacks
            self.draft.ask("sweep" if sweeping else "check")

    def _ask(self, *names: str) -> None:
        with st.container(horizontal=True, gap="xsmall", key=f"own-fields-{names[0]}"):
            for name in names:
                with st.container(key=f"own-field-{name}", gap=None):
                    self.draft.note(name, _control(name, self.draft))
                    self._notes[name] = st.empty()

    def _ask_kernel(self, labels: list[str]) -> str | None:
        if len(labels) < 2:
            return None
        now = self.draft.fields.get("kernel")
        kernel = st.selectbox(
            LABELS["kernel"],
            labels,
            labels.index(now) if now in labels else None,
            placeholder=f"Which of the {len(labels)}?",
            key=f"{self.draft.key('kernel')}-{hash(tuple(labels))}",
        )
        self.draft.note("kernel", kernel)
        return kernel

    def _own_numbers(self, dtype: str | None) -> Any:
        key = self.draft.key("numbers")
        st.session_state.setdefault(f"{key}-text", self.draft.fields.get("numbers", ""))
        with self._numbers:
            numbers = own_numbers(dtype or "float64", key=key)
        self.draft.note("numbers", st.session_state[f"{key}-text"])
        return [] if numbers is None else numbers if dtype else numbers.tolist()

    def _offer_earlier(self) -> None:
        draft = self.draft
        if draft.earlier and draft.text.strip() and not draft.fields:
            self._below.button(
                f"Use the last draft's settings: {plain(listed(draft.earlier.fields))}",
                icon=":material/history:",
                type="tertiary",
                on_click=draft.take_earlier,
            )


def listed(fields: Mapping[str, str]) -> str:
    """In the page's own words for them."""
    choices = {name: each.choices for name, each in _FIELDS.items()}
    return ", ".join(
        f"{label} {choices.get(name, {}).get(fields[name], fields[name])}"
        for name, label in LABELS.items()
        if name in fields
    )


def _control(name: str, draft: Draft) -> str | None:
    asked, now = _FIELDS[name], draft.fields.get(name, "")
    shared: dict[str, Any] = {"placeholder": asked.empty, "help": asked.help, "key": draft.key(name)}
    if not asked.choices:
        return st.text_input(LABELS[name], now, max_chars=500, **shared).strip()
    # With an index, a menu could not be emptied again.
    if now in asked.choices:
        st.session_state.setdefault(shared["key"], now)
    return st.selectbox(LABELS[name], list(asked.choices), None, asked.choices.__getitem__, **shared)

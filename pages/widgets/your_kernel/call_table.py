"""The call as an editable table: each value that the check used, and where it came from."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

import streamlit as st

from reduction_lab.engine.compiler.outline import HostLaunch
from reduction_lab.engine.core.check_settings import CHECK_SETTINGS
from reduction_lab.engine.core.data.counts import parse_size
from reduction_lab.engine.core.geometry import show
from reduction_lab.engine.own.checker.compile_paste import Reading
from reduction_lab.engine.own.checker.report import CallRow
from reduction_lab.engine.own.options import choices_of

from ..text import plain
from ..web_files import read
from .check import Outcome
from .draft import Draft, current_draft
from .settings import OWN_NUMBERS, given_parameters, listed

_PARAMETER_HELP = (
    "A number, or for an array its role (input, output or scratch) and shape, such as input[32x48]. "
    "Add =0 to fill the array with zeros."
)
_PLACEHOLDERS = {"expect": "optional, such as x.sum()", "arg": "NAME=VALUE", "kernel": "Choose one"}


@dataclass(frozen=True)
class TableRow:
    group: Literal["fields", "roles"]
    """The part of a draft that holds the reader's value: a setting, or one of the kernel's parameters."""
    name: str
    label: str
    help: str
    given: str = ""
    used: str = ""
    """The value that the check used, if it ran."""
    source: str = ""
    """Where that came from: "given", "read", "assumed" or "swept"."""
    about: str = ""
    warning: str = ""
    placeholder: str = "automatic"
    choices: Mapping[str, str] = field(default_factory=dict)
    folded: bool = False
    """Whether it waits under More settings."""


def call_table(draft: Draft, reading: Reading, outcome: Outcome) -> None:
    """The browser edits the draft itself (call_table.js), and sends it when a field is left."""
    rows = [asdict(row) for row in table_rows(draft, reading, outcome)]
    table = st.components.v2.component(
        "reduction_lab_call", js=read("your_kernel/call_table.js"), isolate_styles=False
    )
    table(
        key="own-call-table", data={"rows": rows, "turn": draft.turn, "checked": outcome.report is not None}
    )
    if draft.earlier and draft.text.strip() and not draft.fields:
        st.button(
            f"Use the last draft's settings: {plain(listed(draft.earlier.fields))}",
            icon=":material/history:",
            type="tertiary",
            on_click=lambda: current_draft().take_earlier(),
        )


def table_rows(draft: Draft, reading: Reading, outcome: Outcome) -> list[TableRow]:
    """The kernel and its expected output, then the values of the call, and then every other setting."""
    kernels = dict(reading.launches)
    host = (
        kernels.get(draft.fields.get("kernel", ""))
        if len(kernels) > 1
        else next(iter(kernels.values()), None)
    )
    rows = {(row.group, row.name): row for row in _kernel_choice(draft, list(kernels))}
    rows["fields", "expect"] = _setting(draft, "expect")
    for used in outcome.report.call if outcome.report else ():
        row = _parameter(draft, used.name) if used.setting == "args" else _setting(draft, used.setting)
        source = "swept" if used.setting in outcome.failing_input else used.source
        about = "" if used.about == row.label.lower() else used.about
        row = replace(row, used=used.value, source=source, about=about, warning=_override(used, host))
        rows[row.group, row.name] = row
    for name in given_parameters(draft):
        rows.setdefault(("roles", name), _parameter(draft, name))
    wanted = {*draft.fields, *(outcome.error.settings if outcome.error else ())}
    for name in CHECK_SETTINGS:
        if name != "kernel":
            rows.setdefault(("fields", name), replace(_setting(draft, name), folded=name not in wanted))
    return list(rows.values())


def _kernel_choice(draft: Draft, labels: list[str]) -> Iterator[TableRow]:
    if len(labels) > 1:
        about = f"The code has {len(labels)} kernels."
        yield replace(_setting(draft, "kernel"), choices={label: label for label in labels}, about=about)


def _setting(draft: Draft, name: str) -> TableRow:
    setting = CHECK_SETTINGS[name]
    return TableRow(
        "fields",
        name,
        setting.label,
        setting.help,
        given=draft.fields.get(name, ""),
        about="a NumPy expression" if name == "expect" else "",
        placeholder=_PLACEHOLDERS.get(name, "automatic"),
        choices=choices_of(name) | ({OWN_NUMBERS: OWN_NUMBERS} if name == "data" else {}),
    )


def _parameter(draft: Draft, name: str) -> TableRow:
    return TableRow("roles", name, name, _PARAMETER_HELP, given=draft.roles.get(name, ""))


def _override(used: CallRow, host: HostLaunch | None) -> str:
    """Says so if a value that the reader gave replaces another in the code's own launch."""
    if not host or used.source != "given":
        return ""
    if used.setting in ("shared_bytes", "grid") and getattr(host, used.setting) is None:
        return f"instead of the value on line {host.line}"
    if used.setting == "shared_bytes" and host.shared_bytes != int(used.value):
        return f"but line {host.line} has {host.shared_bytes}"
    written = {"block": host.block, "grid": host.grid}.get(used.setting)
    if written and math.prod(written) != math.prod(parse_size(used.name, used.value)):
        return f"but line {host.line} has {show(written)}"
    return ""

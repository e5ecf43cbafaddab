"""The code editor. The text lives in the session, so no error, page change or rerun can clear it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.finding import Finding
from reduction_lab.engine.core.errors import LabError

_HERE = Path(__file__).parent
_KEY = "own-editor"
_PLACEHOLDER = """Paste a Numba or CUDA C++ reduction here.

The kernel alone will do, and so will the whole program:
its host code is read for the launch, and never run.

Ctrl+Enter checks it. Nothing at hand? Start from an example above."""


@dataclass
class Draft:
    text: str = ""
    version: int = 0
    """Counts the times that the page replaced the text, as opposed to the reader's edits."""
    replaced: str = ""
    """The reader's own text, if a starter or a file has taken its place."""
    edited: bool = False
    checked: str | None = None
    """The text as it was when the reader last asked for a check."""

    def replace(self, text: str) -> None:
        self.replaced = self.text if self.edited and self.text.strip() else self.replaced
        self.text, self.version, self.edited = text, self.version + 1, False

    def bring_back(self) -> None:
        self.text, self.replaced = self.replaced, self.text if self.edited else ""
        self.version, self.edited = self.version + 1, True

    def check(self) -> None:
        self.checked = self.text


def current_draft() -> Draft:
    return st.session_state.setdefault("own-draft", Draft())


def marks(checked: str, findings: Sequence[Finding], error: LabError | None = None) -> list[dict[str, Any]]:
    """One mark for each line of the checked text that a finding or the error names, the gravest first."""
    named = [(f.line, f.headline, f.message, True) for f in findings]
    named += [(line, f"with line {f.line}", f.message, False) for f in findings for line in f.other_lines]
    if error and error.line:
        named.append((error.line, shorten(error.message, 70, placeholder="…"), error.message, True))
    lines = checked.split("\n")
    first: dict[int, dict[str, Any]] = {}
    for line, label, message, main in (each for each in named if 0 < each[0] <= len(lines)):
        mark = {"line": line, "code": lines[line - 1], "label": label, "message": message, "main": main}
        first.setdefault(line, mark)
    return list(first.values())


def editor(draft: Draft, findings: Sequence[Finding] = (), error: LabError | None = None) -> None:
    """The findings and the error are about `draft.checked`. Ctrl+Enter asks for a check."""
    data = {"text": draft.text, "version": draft.version, "placeholder": _PLACEHOLDER}
    data["marks"] = marks(draft.checked or "", findings, error)
    css, js = ((_HERE / f"editor.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
    mount = st.components.v2.component("reduction_lab_editor", css=css, js=js, isolate_styles=False)
    mount(key=_KEY, data=data, on_edit_change=_receive, on_run_change=ask_for_check)


def _receive() -> None:
    draft, sent = current_draft(), st.session_state.get(_KEY, {}).get("edit")
    if sent and sent["version"] == draft.version:
        draft.edited |= sent["text"] != draft.text
        draft.text = sent["text"]


def ask_for_check() -> None:
    """A callback. The edit that a click ends comes with that click, and its own callback may run later."""
    _receive()
    current_draft().check()

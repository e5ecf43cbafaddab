"""The code editor, and the marks that a check leaves on its lines."""

from collections.abc import Sequence
from itertools import pairwise
from textwrap import shorten
from typing import Any

import streamlit as st

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.wording import LABELS

from .own_draft import EDITOR, Draft, ask
from .web_files import read

_PLACEHOLDER = """Paste a Numba or CUDA C++ kernel here.

The kernel alone will do, and so will the whole program:
its host code is read for the launch, and never run.

Ctrl+Enter checks it. Nothing at hand? Start from an example above."""


SCRIPT = (
    f"const editorComponent = (() => {{\n{read('editor.js').replace('export default', 'return')}\n}})();\n"
)
"""Defines `editorComponent`, the plain text editor, which keeps nothing by itself."""
_OWN_SCRIPT = SCRIPT + read("own_history.js", "own_menu.js", "own_editor.js")
_OWN_STYLE = read("editor.css", "own_page.css")
_MARKS_SCRIPT = read("own_marks.js")


def marks(checked: str, findings: Sequence[Finding], error: LabError | None = None) -> list[dict[str, Any]]:
    """One mark for each line of the checked text that a finding or the error names, the gravest first."""
    named = [(f.line, f.headline, f.message, True) for f in findings]
    named += [
        (line, f"leads to line {inner}", f.message, False) for f in findings for inner, line in _calls(f)
    ]
    named += [(line, f"with line {f.line}", f.message, False) for f in findings for line in f.other_lines]
    if error and error.line:
        named.append((error.line, shorten(error.message, 70, placeholder="…"), error.message, True))
    lines = checked.split("\n")
    first: dict[int, dict[str, Any]] = {}
    for line, label, message, main in (each for each in named if 0 < each[0] <= len(lines)):
        mark = {"line": line, "code": lines[line - 1], "label": label, "message": message, "main": main}
        first.setdefault(line, mark)
    return list(first.values())


def _calls(finding: Finding) -> list[tuple[int, int]]:
    """Each line that was reached by a call, with the line of that call."""
    return list(pairwise((finding.line, *finding.called_from)))


def editor(draft: Draft) -> None:
    """With the history of drafts. Ctrl+Enter asks for a check."""
    data = {"draft": draft.to_json(), "session": draft.session, "placeholder": _PLACEHOLDER, "labels": LABELS}
    mount = st.components.v2.component(
        "reduction_lab_editor", css=_OWN_STYLE, js=_OWN_SCRIPT, isolate_styles=False
    )
    shown = mount(key=EDITOR, data=data, on_draft_change=lambda: None, on_run_change=ask)
    if shown.get("run") and not draft.turn:  # a new session calls no callbacks
        draft.ask()


def mark_lines(draft: Draft, findings: Sequence[Finding], error: LabError | None) -> None:
    """Apart from `editor`, so that the code is on show while it is being checked."""
    data = {"turn": draft.turn, "marks": marks(draft.checked or "", findings, error)}
    st.components.v2.component("reduction_lab_marks", js=_MARKS_SCRIPT)(key="own-marks", data=data)

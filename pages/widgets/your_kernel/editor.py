"""The code editor, and the marks that a check leaves on its lines."""

from collections.abc import Sequence

import streamlit as st

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.wording import LABELS

from ..editor import assets
from ..editor.marks import marks
from ..web_files import read
from .draft import EDITOR, Draft, ask

_PLACEHOLDER = """Paste a Numba, CUDA C++ or Triton kernel here.

Paste only the kernel, or your whole program. The rest of
the program is read to find the launch, but it is never run.

Then press Check, or Ctrl+Enter."""


_OWN_SCRIPT = assets.SCRIPT + read("your_kernel/history.js", "your_kernel/menu.js", "your_kernel/desk.js")
_OWN_STYLE = assets.STYLE + read("your_kernel/page.css", "your_kernel/call_table.css")
_MARKS_SCRIPT = read("your_kernel/marks.js")


def editor(draft: Draft) -> None:
    """Draws the editor, with its history of drafts. Ctrl+Enter asks for a check."""
    data = {"draft": draft.to_json(), "session": draft.session, "placeholder": _PLACEHOLDER, "labels": LABELS}
    mount = st.components.v2.component(
        "reduction_lab_editor", css=_OWN_STYLE, js=_OWN_SCRIPT, isolate_styles=False
    )
    shown = mount(key=EDITOR, data=data, on_draft_change=lambda: None, on_run_change=ask)
    if shown.get("run") and not draft.turn:  # a new session calls no callbacks
        draft.ask()


def mark_lines(draft: Draft, findings: Sequence[Finding], error: LabError | None) -> None:
    """Sends the marks apart from `editor`, so that the code is on show while it is being checked."""
    data = {"turn": draft.turn, "marks": marks(draft.checked or "", findings, error)}
    st.components.v2.component("reduction_lab_marks", js=_MARKS_SCRIPT)(key="own-marks", data=data)

"""The fix beside a finding: the search for it, its patch, Apply, and Undo."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.data.patterns import PATTERNS
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.core.markup import tag
from reduction_lab.engine.figures.summary.panels import patch_html
from reduction_lab.engine.own.checker.run import check
from reduction_lab.engine.own.fix.fix import Fix, FixResult
from reduction_lab.engine.own.fix.offer import find_fix, find_fix_at_launch

from ..jobs import attempt
from .check import Outcome
from .draft import Draft, Work, current_draft
from .settings import listed

_PAUSE = 0.3


@dataclass(frozen=True)
class Applied:
    before: Work
    after: Work
    fault: Report
    fix: Fix


def applied_to(draft: Draft) -> Applied | None:
    """The fix that was applied, for as long as nothing else has changed."""
    applied = st.session_state.get("own-applied")
    return applied if applied and applied.after == draft.work else None


def fix_card(draft: Draft, outcome: Outcome) -> None:
    fix_result, applied = outcome.kept.fix_result, applied_to(draft)
    if applied:
        undo = {"label": "Undo", "icon": ":material/undo:", "on_click": partial(_undo, applied)}
        card = _card(
            "applied",
            "Fix applied",
            "" if applied.fix.is_fully_tested else "it was not yet tested on other inputs",
            **undo,
        )
        card.html(_patch(applied.before.text, applied.fix))
    if fix_result and fix_result.fix:
        _offer(draft, outcome, fix_result.fix)
    elif fix_result:
        card = _card("none", "No fix was found")
        card.html(_paragraphs(fix_result.why_not, "The advice in the findings has not been tested."))
    elif outcome.wants_search:
        _card("none", "Looking for a fix", "each edit is tested before it is offered")


def search_for_fix(outcome: Outcome) -> None:
    """The search takes seconds, so a timer starts it after the run that draws the page.

    The fragment is there even with nothing to do: Streamlit logs a warning if a last tick finds it gone.
    """
    drawn = False

    @st.fragment(run_every=_PAUSE if outcome.wants_search else None)
    def search_on() -> None:
        if not drawn or not outcome.wants_search:
            return
        kept = outcome.kept
        search, doing = (
            (find_fix, "Testing the fix on other inputs")
            if kept.fix_result
            else (find_fix_at_launch, "Trying edits")
        )
        try:
            fix_result = attempt(search, doing=doing, **outcome.request)
        except LabError as error:
            fix_result = FixResult(None, f"The search did not finish. {error.message}")
        kept.fix_result, kept.searched = fix_result, search is find_fix or not fix_result.fix
        st.rerun()

    search_on()
    drawn = True


def _card(state: str, title: str, remark: str = "", **button: Any) -> DeltaGenerator:
    """A card with its button at the top, where a long patch cannot push it off the screen."""
    card = st.container(gap="xsmall", key=f"own-fix-{state}")
    with card.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(f'<div class="rl-fix-head">{tag("b", "", title)}{tag("span", "", remark)}</div>')
        if button:
            st.button(**button)
    return card


def _offer(draft: Draft, outcome: Outcome, fix: Fix) -> None:
    state, title, remark = "held", "A tested fix", ""
    if not fix.is_fully_tested:
        state, title, remark = "provisional", "A possible fix", "still being tested on other inputs"
    elif not fix.verified:
        state, title, remark = (
            "unverified",
            "A fix for these faults",
            "the answer itself could not be checked",
        )
    edited = draft.checked != draft.text
    button = {
        "label": "Apply",
        "type": "primary",
        "disabled": edited,
        "on_click": partial(_apply, fix, outcome),
    }
    card = _card(state, title, "this is for the code before your edit" if edited else remark, **button)
    card.html(_patch(outcome.request["source"], fix) + tag("p", "rl-fix-evidence", fix.evidence))


def fault_and_fix(draft: Draft, outcome: Outcome) -> tuple[Report, Report] | None:
    """The runs before and after an applied fix, on the data and in the block that showed the fault."""
    if not (applied := applied_to(draft)) or not outcome.report or outcome.report.findings:
        return None
    if not st.toggle("Play the fault beside the fix"):
        return None
    trace = applied.fault.trace
    alike: dict[str, Any] = {"show_pass": trace.shown.launch, "show_block": trace.shown.block}
    if trace.settings.get("data") in PATTERNS:
        alike["data"] = trace.settings["data"]
    try:
        return applied.fault, attempt(check, doing="Running the fix", **{**outcome.request, **alike})
    except LabError:  # the fixed launch has no such block
        return applied.fault, outcome.report


def _apply(fix: Fix, outcome: Outcome) -> None:
    draft = current_draft()
    if draft.text != outcome.request["source"] or not outcome.report:  # an edit came with this click
        return
    before = draft.work
    fields = {**before.fields, **_as_text(outcome.failing_input), **_fields(fix)}
    roles, parameters = dict(before.roles), {row.name for row in outcome.report.call if row.setting == "args"}
    for name, value in _as_text(fix.settings.get("args", {})).items():
        if name in parameters:
            roles[name] = value
        else:
            fields["arg"] = f"{fields.get('arg', '')} {name}={value}".strip()
    draft.begin(replace(before, text=fix.source, fields=fields, roles=roles), check=True)
    st.session_state["own-applied"] = Applied(before, draft.work, outcome.report, fix)


def _undo(applied: Applied) -> None:
    current_draft().begin(applied.before, check=True)
    st.session_state["own-applied"] = None


def _as_text(settings: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in settings.items()}


def _fields(fix: Fix) -> dict[str, str]:
    return _as_text({name: value for name, value in fix.settings.items() if name != "args"})


def _paragraphs(*texts: str) -> str:
    return "".join(tag("p", "rl-fix-words", text) for text in texts if text)


def _patch(source: str, fix: Fix) -> str:
    """Why it works, the changed lines with their neighbours, and the changed settings."""
    code = patch_html(source, fix.source, fix.report.trace.language)
    given = [
        listed(_fields(fix)),
        *(f"{name}={value}" for name, value in fix.settings.get("args", {}).items()),
    ]
    settings = (
        tag("p", "rl-fix-settings", f"Settings: {', '.join(filter(None, given))}") if any(given) else ""
    )
    return _paragraphs(fix.summary) + code + settings + _paragraphs(*fix.notes)

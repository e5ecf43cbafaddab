"""What a magic shows: the verdict, the findings with their lines, the fix, the call and the player."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.markup import coded_html, element, tag
from ...core.ptx.kernel import SOURCE_NAMES
from ...export.offline import inline_html
from ...figures.summary import panels
from ...figures.summary.result_panel import result_html
from ...own.checker.remarks import KERNEL_ALONE
from ...own.checker.report import CallRow
from ...own.fix.fix import Fix
from ...own.report import FixableReport
from ...own.sweeps.search import Sweep
from ..report import SOURCE_WORDS

Bundle = dict[str, str]
"""An output of a notebook, by its media type."""

_STYLE = Path(__file__).with_name("view.css")
NOT_RUN = (
    "This cell was checked and not run, so later cells do not see what it defines. "
    "To use the kernel, run the cell without its first line. `%check {name}` then checks it."
)


def waiting(text: str) -> Bundle:
    return {"text/plain": text}


def shown(report: FixableReport, swept: Sweep | None, args: argparse.Namespace, is_cell: bool) -> Bundle:
    report = replace(report, notes=_notes(report, args, is_cell))
    summary = swept.summary if swept else ""
    markup = [
        result_html(replace(report, notes=())),
        tag("p", "rl-sweep", summary) if summary else "",
        _findings(report),
        _fix(report),
        _call(report.call, report.notes),
    ]
    lines = [summary, repr(report), report.computes, *_fix_as_text(report), *report.notes]
    text = "\n".join(filter(None, lines))
    style = _STYLE.read_text(encoding="utf-8")
    return {"text/plain": text, "text/html": inline_html(report, "".join(markup), text, style)}


def _notes(report: FixableReport, args: argparse.Namespace, is_cell: bool) -> tuple[str, ...]:
    notes = [getattr(args, "reading", ""), *(note for note in report.notes if note != KERNEL_ALONE)]
    if KERNEL_ALONE in report.notes:
        notes.append(KERNEL_ALONE.partition(". ")[0] + ".")
    if is_cell and SOURCE_NAMES[report.trace.language].endswith(".py"):
        notes.append(NOT_RUN.format(name=report.trace.title))
    return tuple(filter(None, notes))


def _findings(report: FixableReport) -> str:
    """The lines are quoted, since most notebooks do not number a cell's lines."""
    lines = {
        line
        for finding in report.findings
        if not finding.file
        for line in (finding.line, *finding.other_lines, *finding.called_from)
    }
    excerpt = panels.excerpt_html(report.trace.source, report.trace.language, lines)
    # A tested fix has its own card below, so the findings do not repeat it.
    findings = [replace(each, advice="") if report.fix else each for each in report.findings]
    return panels.findings_html(report, "player", findings) + excerpt


def _fix(report: FixableReport) -> str:
    if not report.findings:
        return ""
    if not (fix := report.fix):
        return tag("p", "rl-note", report.mending.why_not)
    title = "A tested fix" if fix.verified else "A fix for these faults"
    return element(
        "div",
        "rl-offer",
        element("p", "", tag("b", "", f"{title}. "), tag("span", "", fix.summary)),
        panels.patch_html(report.trace.source, fix.report.trace.source, report.trace.language),
        *(tag("p", "rl-note", sentence) for sentence in _sentences(fix)),
    )


def _fix_as_text(report: FixableReport) -> list[str]:
    if fix := report.fix:
        return [f"Fix: {fix.summary}", fix.diff.rstrip("\n"), *_sentences(fix)]
    return [report.mending.why_not] if report.findings else []


def _sentences(fix: Fix) -> list[str]:
    options = [f"Add to the options: {shlex.join(fix.options)}"] if fix.options else []
    return [*options, fix.evidence, *fix.notes]


def _call(rows: Sequence[CallRow], notes: Sequence[str]) -> str:
    """Each value of the call with where it came from, and then the notes."""
    values = (
        element(
            "li",
            row.source,
            tag("code", "", f"{row.name} = {row.value}"),
            tag("span", "", SOURCE_WORDS[row.source]),
            title=row.about,
        )
        for row in {(row.name, row.value): row for row in rows}.values()  # a parameter can be called n too
    )
    call = element("div", "rl-call", tag("b", "", "The call"), element("ul", "", *values))
    return call + "".join(element("p", "rl-note", coded_html(note)) for note in notes)

"""A student's page: the mark and its reason, the findings, and the run that shows them."""

from dataclasses import replace

from ...core.markup import element, tag
from ...core.text import counted
from ...export.offline import KEYS, document, player_html
from ...figures.summary import panels
from ...figures.summary.result_panel import result_html
from .marking import Marking
from .requirement import TASK
from .row import MarkRow
from .task import Task

_STYLE = """
.rl-trials { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(330px, 100%), 1fr));
  gap: 8px 24px; margin: 0; padding: 0; list-style: none; }
.rl-trials span { display: block; color: var(--rl-muted); font-size: 13.5px; }
main > p { margin: 0; overflow-wrap: anywhere; }
"""


def feedback_page(task: Task, row: MarkRow, name: str, marking: Marking | None = None) -> str:
    """It names the file by `name` alone, and holds nothing of the reference but its answers."""
    tone, verdict = ("good", "✓ Passed") if row.passed else ("bad", "✗ Not passed")
    parts = [
        f"<header>{tag('h1', '', task.title)}{tag('p', '', name)}</header>",
        f'<div class="rl-result {tone}">{tag("span", "rl-verdict", verdict)}</div>',
        _why(marking) if marking else tag("p", "", row.reason),
        *(_run(marking) if marking else ()),
        "<h2>The task</h2>",
        tag("p", "", task.demands),
        *(_trials(task, marking) if marking else ()),
        tag("footer", "", f"Marked by Reduction Lab on the CPU model, with the seed {task.seed}."),
    ]
    return document(f"{task.title}: {name}", f"<main>{''.join(parts)}</main>", style=_STYLE, plotly=False)


def _why(marking: Marking) -> str:
    """Where the task's own reason says more than the run's findings, it stands in for them."""
    if not (fault := marking.shown.failure):
        return tag(
            "p",
            "",
            f"It gives the correct result, with no findings, on all {counted(len(marking.marks), 'input')}.",
        )
    report = marking.report
    own = replace(fault, block=report.trace.shown.block)
    cards = [own, *(report.findings if fault.kind == TASK else ())] if fault.what else None
    return panels.findings_html(report, "player", cards)


def _run(marking: Marking) -> list[str]:
    report, shown = marking.report.recorded, marking.shown
    return [
        tag("h2", "", "The first run" if marking.passed else "The run that shows it"),
        tag("p", "", f"{shown.trial.title}: {shown.launch}."),
        result_html(report, brief=True),
        "<noscript><p>The picture needs JavaScript.</p></noscript>",
        player_html([report], start="finding"),
        tag("p", "rl-keys", KEYS),
    ]


def _trials(task: Task, marking: Marking) -> list[str]:
    items = (
        element(
            "li",
            "",
            tag("b", "", ("✗ " if mark.fault else "✓ ") + mark.trial.title),
            tag("span", "", mark.launch),
        )
        for mark in marking.marks
    )
    stopped = not marking.passed and marking.shown.trial is not task.trials[-1]
    note = tag("p", "rl-note", "Marking stops at the first input that fails.") if stopped else ""
    return [f'<ul class="rl-trials">{"".join(items)}</ul>', note]

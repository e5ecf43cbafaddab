"""A report in the terminal, as `run`, `lesson` and `check` print it."""

import argparse
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..analysis.costs.totals import in_brief
from ..analysis.findings.finding import Finding
from ..analysis.report import Report
from ..analysis.story import Step, Story
from ..core.geometry import trimmed
from ..core.ptx.kernel import SOURCE_NAMES
from ..core.text import counted
from ..core.trace.data import Trace
from ..figures.canvas.numbers import result_text, rounded
from .findings import print_finding
from .output import complain, print_json, say, show, styled, table, width

if TYPE_CHECKING:
    from ..own.checker.report import CallRow

MOST_ROWS = 24
MOST_CELLS = 8
COUNTS_WIDTH = 61
"""What the other columns of the table of steps take, besides the names."""
BAR_WIDTH = 8
SOURCE_WORDS = {"given": "given", "read": "the host code", "assumed": "assumed"}
"""Where a value of the call came from."""


def finish(
    report: Report, args: argparse.Namespace, path: str | None = None, extra: Mapping[str, Any] | None = None
) -> int:
    """Save and print a report as the options ask, and give the exit status. `path` is the kernel's file."""
    if reading := getattr(args, "reading", ""):
        report = replace(report, notes=(reading, *report.notes))
    saved = getattr(args, "save", None)
    if saved:
        from ..core.trace.file import save

        save(report.trace, saved)
    if args.json:
        print_json(report.to_json() | dict(extra or {}))
    else:
        render(report, path)
        if saved:
            say(f"\nSaved the run as {saved}.")
    if report.trace.checked == "incomplete":
        complain(f"The check did not finish. {report.trace.unfinished}")
    return report.exit_status


def render(report: Report, path: str | None = None) -> None:
    """The verdict comes last, where the eye is when the output ends."""
    trace = report.trace
    _heading(trace)
    _call(getattr(report, "call", ()))
    _steps(trace, report.story)
    if trace.totals:
        show("", styled(in_brief(trace.totals), "dim"))
    for finding in report.findings:
        _finding(finding, trace.source, path or SOURCE_NAMES[trace.language])
    _device(trace)
    _verdict(report)


def _heading(trace: Trace) -> None:
    chosen = [(k, v) for k, v in trace.settings.items() if k not in ("algorithm", "lesson")]
    settings = [f"{k} {v:,}" if isinstance(v, int) else f"{k} {v}" for k, v in chosen]
    show(styled(trace.title, "bold"), styled(" · ".join(settings), "dim"))
    show(styled(trace.origin.label, "cyan") + styled(f"  {trace.origin.note}", "dim"), "")
    rows = [
        (index, _size(each.grid), _size(each.block), f"{each.outputs:,}")
        for index, each in enumerate(trace.passes[:MOST_ROWS])
    ]
    table(rows, ("pass", "blocks", "threads per block", "results"), right=range(4))


def _call(rows: Sequence["CallRow"]) -> None:
    if rows:
        say()
        cells = [
            (
                row.name,
                row.value,
                styled(SOURCE_WORDS[row.source], "yellow" if row.source == "assumed" else "dim"),
                styled(row.about, "dim"),
            )
            for row in rows
        ]
        table(cells, ("the call", "value", "from", ""))


def _steps(trace: Trace, story: Story) -> None:
    if not story.steps:
        return
    show("", styled(f"Block {trace.shown.block} of pass {trace.shown.launch}", "bold"))
    if story.phases:
        spans = (
            f"{name} ({steps[0]} to {steps[-1]})" if len(steps) > 1 else f"{name} ({steps[0]})"
            for name, steps in story.phases
        )
        show(styled(f"Phases: {', '.join(spans)}", "dim"))
    rows = [
        (
            index,
            step.name,
            "" if step.stride is None else step.stride,
            step.line,
            _activity(step, story.threads),
            styled(str(step.divergent_warps), "yellow" if step.divergent_warps else "dim"),
            styled(str(step.bank_conflict_ways), "yellow" if step.bank_conflict_ways > 1 else "dim"),
            _cells(story, index),
        )
        for index, step in enumerate(story.steps[:MOST_ROWS])
    ]
    header = (
        "step",
        "",
        "stride",
        "line",
        "active threads",
        "divergent\nwarps",
        "bank\nways",
        "values still\nneeded",
    )
    table(rows, header, right=(0, 2, 3, 5, 6))
    if more := len(story.steps) - len(rows) + story.omitted_steps:
        show(styled(f"  … and {counted(more, 'more step')}", "dim"))


def _activity(step: Step, threads: int) -> Text:
    lit = math.ceil(BAR_WIDTH * step.active_threads / threads)
    return styled("").join(
        [
            styled("█" * lit, "green"),
            styled("░" * (BAR_WIDTH - lit), "dim"),
            styled(f" {step.active_threads:>4}"),
        ]
    )


def _cells(story: Story, index: int) -> Text:
    """The first few values that the step wrote and that go on to the result."""
    step = story.steps[index]
    moves = step.moves
    slots = np.unique(moves.target[moves.useful] if moves.useful.any() else moves.target)
    slots = slots[slots >= 0]
    bundles = [own for own in step.together if np.isin(own, slots).any()] or slots[:, None]
    words: list[str] = []
    room = width() - COUNTS_WIDTH - max(len(each.name) for each in story.steps[:MOST_ROWS])
    for own in bundles[:MOST_CELLS]:
        numbers = [rounded(story.values[v].number if v >= 0 else None, 4) for v in step.cells[own]]
        word = f"({', '.join(numbers)})" if numbers[1:] else numbers[0]
        if words and len(" ".join([*words, word])) > room:
            break
        words.append(word)
    return styled(" ".join(words)) + styled(" …" if len(bundles) > len(words) else "", "dim")


def _finding(finding: Finding, source: str, path: str) -> None:
    texts = {number: text.strip()[:200] for number, text in enumerate(source.split("\n"), 1)}
    numbers = sorted({finding.line, *finding.other_lines} & texts.keys())
    callers = [(number, texts.get(number, "")) for number in finding.called_from]
    print_finding(finding, [(finding.file, number, texts[number]) for number in numbers], callers, path=path)


def _device(trace: Trace) -> None:
    if not (gpu := trace.gpu):
        return
    say()
    if gpu.error:
        show(styled(f"On {gpu.device or 'the GPU'} the kernel failed: {gpu.error}", "red"))
    if gpu.agreement:
        compared, differing = counted(gpu.agreement.compared, "recorded value"), gpu.agreement.differing
        outcome = f"differ in {differing:,} of" if differing else "agree on all"
        show(styled(f"The GPU and the CPU model {outcome} {compared}.", "yellow" if differing else "dim"))
    if sum(runs for _, runs in gpu.histogram) > 1:
        rows = [(result_text(result, trace.dtype), f"{runs:,}") for result, runs in gpu.histogram[:MOST_ROWS]]
        table(rows, ("answer on the GPU", "runs"), right=(0, 1))


def _verdict(report: Report) -> None:
    trace, comparison = report.trace, report.comparison
    rows = [f"  Result    {result_text(report.result, trace.dtype)}"]
    if report.expected is not None:
        rows.append(f"  Expected  {result_text(report.expected, 'float64')}")
    if comparison.error and comparison.tolerance:
        rows.append(
            f"  Error     {comparison.error:.3g} (rounding explains up to {comparison.tolerance:.3g})"
        )
    show("", styled("\n".join(rows)))
    for label, text in (("Computes", trace.computes), ("In NumPy", trace.formula)):
        if text:
            line = Table.grid(padding=(0, 2))
            line.add_row(styled(f"  {label}"), styled(text))
            show(line)
    show("", _summary(report))
    for doubt in trace.doubts:
        show(Padding(styled(doubt, "yellow"), (0, 0, 0, 2)))
    notes = Table.grid(padding=(0, 1))
    for note in filter(None, (comparison.note, *report.notes)):
        notes.add_row(styled("  -", "dim"), styled(note, "dim"))
    show(notes)


def _summary(report: Report) -> Text:
    found = counted(len(report.findings), "finding")
    if report.trace.checked == "incomplete":
        return styled(
            f"… The check did not finish{f'; {found} so far' if report.findings else ''}.", "bold yellow"
        )
    if report.correct is False and report.standing.condition:
        return styled(f"✗ {report.standing.headline}. {found}.", "bold red")
    if report.correct is False:
        return styled(f"✗ {'No' if report.result is None else 'Wrong'} result, with {found}.", "bold red")
    if report.findings:
        return styled(f"✗ {report.standing.headline}. {found}.", "bold red")
    where = " in the shown block" if report.trace.checked == "shown-block" else ""
    if report.trace.excuse:
        return styled(f"? Unverified. {report.trace.excuse}.", "bold yellow")
    if report.verdict == "unverified":
        return styled(
            f"? Unverified: no findings{where}, but the answer is not known to be right.", "bold yellow"
        )
    if report.standing.condition:
        return styled(f"✓ {report.standing.headline}. No findings{where}.", "bold green")
    return styled(f"✓ Correct, with no findings{where}.", "bold green")


def _size(size: tuple[int, int, int]) -> str:
    return " × ".join(f"{side:,}" for side in trimmed(size))

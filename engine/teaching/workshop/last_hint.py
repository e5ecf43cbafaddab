"""An exercise's last hint: the change to the reader's own code with which it passes."""

from dataclasses import replace

from ...own.fix.fix import FixResult
from ...own.fix.offer import Progress, find_fix_at_launch
from ...own.fix.patch import diff_from
from ..grading.marking import Marking, mark
from ..grading.task import Task

MOST_ROUNDS = 3
"""A fix for one of the exercise's inputs may leave a fault that another shows."""


def last_hint(
    exercise: Task,
    source: str | bytes,
    marking: Marking,
    filename: str = "",
    progress: Progress | None = None,
) -> FixResult:
    """Searches for a fix. `marking` is the result of marking `source`."""
    if marking.passed:
        return FixResult(None, "It passes, so there is nothing to fix.")
    text, name, summaries = source, filename, []
    for _ in range(MOST_ROUNDS):
        settings = exercise.settings(marking.shown.trial) | {"grid": marking.shown.grid}
        settings |= {"filename": name, "audience": "exercise", "repeats": 1}
        if not (fix := find_fix_at_launch(text, backend="model", progress=progress, **settings).fix):
            break
        text, name = fix.source, name.removesuffix(".ipynb")
        summaries.append(fix.summary)
        marking = mark(exercise, text, filename=name, backend="model", progress=progress)
        if marking.passed:
            evidence = f"With that, it passes all {len(marking.marks)} inputs on the CPU model."
            summary, diff = " After that: ".join(summaries), diff_from(source, filename, text)
            return FixResult(replace(fix, summary=summary, diff=diff, evidence=evidence))
    return FixResult(
        None, "No small change was found with which this code passes. The solution shows one way."
    )

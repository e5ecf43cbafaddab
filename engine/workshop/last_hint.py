"""An exercise's last hint: the change to the reader's own code with which it passes."""

from dataclasses import replace

from ..mend import Mending, mend_at_launch
from ..mend.offer import Progress
from ..mend.patch import diff_from
from .marking import Marking, mark, settings_for
from .record import Exercise

MOST_ROUNDS = 3
"""A fix for one of the exercise's inputs may leave a fault that another shows."""


def last_hint(
    exercise: Exercise,
    source: str | bytes,
    marking: Marking,
    filename: str = "",
    progress: Progress | None = None,
) -> Mending:
    """`marking` is that of `source`."""
    if marking.passed:
        return Mending(None, "It passes, so there is nothing to mend.")
    text, name, summaries = source, filename, []
    for _ in range(MOST_ROUNDS):
        settings = settings_for(marking.shown.trial.workload, name)
        if not (fix := mend_at_launch(text, backend="model", progress=progress, **settings).fix):
            break
        text, name = fix.source, name.removesuffix(".ipynb")
        summaries.append(fix.summary)
        marking = mark(exercise, text, filename=name, backend="model", progress=progress)
        if marking.passed:
            evidence = f"With that, it passes all {len(marking.marks)} inputs on the CPU model."
            summary, diff = " After that: ".join(summaries), diff_from(source, filename, text)
            return Mending(replace(fix, summary=summary, diff=diff, evidence=evidence))
    return Mending(None, "No small change was found with which this code passes. The solution shows one way.")

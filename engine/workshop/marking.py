"""Marks an answer to an exercise: every trial must give the exact result, with no finding, by a tree."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from ..analysis.report import Report
from ..compiler.numba_kernel import compiler_version
from ..core.errors import CompileError
from ..running.execute import execute
from .measures import gave, longest_chain, should_give
from .record import Edit, Exercise
from .sources import DTYPE, Workload
from .trials import Trial, trials

Progress = Callable[..., object]
Runner = Callable[[Workload, str], Report]
"""From a workload and a back end to the report of a thorough check."""

SPARE_ROUNDS = 4
"""A tree may take this many rounds more than the shortest: shuffles and atomics add a few."""


@dataclass(frozen=True, eq=False)
class Mark:
    trial: Trial
    fault: str
    """Empty if it passed."""


@dataclass(frozen=True, eq=False)
class Marking:
    marks: tuple[Mark, ...]
    """They end early at a trial that did not finish."""
    shown: Mark
    """The first to fail, or else the first."""
    report: Report
    """Of that trial."""

    @property
    def passed(self) -> bool:
        return not self.shown.fault

    @property
    def exit_status(self) -> int:
        return 0 if self.passed else self.report.exit_status or 1

    @property
    def summary(self) -> str:
        if self.passed:
            return f"Passed: exact, and free of faults, on all {len(self.marks)} inputs."
        if self.report.trace.unfinished:
            return "Not yet: it did not finish. Is there a loop that never ends?"
        failed = sum(bool(mark.fault) for mark in self.marks)
        return f"Not yet: it fails {failed} of the {len(self.marks)} inputs."

    def to_json(self) -> dict[str, Any]:
        rows = [
            {"input": m.trial.title, "launch": m.trial.launch, "fault": m.fault or None} for m in self.marks
        ]
        return {"passed": self.passed, "summary": self.summary, "trials": rows}


def mark(
    exercise: Exercise,
    source: str | bytes,
    *,
    filename: str = "",
    backend: str = "auto",
    progress: Progress | None = None,
) -> Marking:
    """Anybody's Numba or CUDA C++, which goes through `check` like any pasted kernel."""
    if not compiler_version():
        raise CompileError(
            "Marking your own code needs the CUDA compiler, numba-cuda, which is not installed: NVIDIA "
            "offers it for Linux and Windows only. Choose one of the exercise's ready-made edits instead."
        )
    from ..own import check

    def run(workload: Workload, backend: str) -> Report:
        return Report(check(source, backend=backend, **settings_for(workload, filename)).trace)

    # The settings are the exercise's, so advice on changing them is left out, as are the report's notes.
    return _marked(exercise, run, backend, progress)


def settings_for(workload: Workload, filename: str) -> dict[str, Any]:
    """As keywords of `check`."""
    task = {"data": workload.data, "dtype": DTYPE, "op": workload.op, "result": workload.result}
    return asdict(workload.geometry) | task | {"filename": filename, "audience": "exercise", "repeats": 1}


def mark_edit(
    exercise: Exercise, edit: Edit | None, *, backend: str = "auto", progress: Progress | None = None
) -> Marking:
    """A ready-made edit, or with None the starter. It needs no compiler."""
    source = exercise.edited(edit) if edit else exercise.starter

    def run(workload: Workload, backend: str) -> Report:
        return Report(
            execute(workload.plan(source, exercise.title), backend=backend, shown=None, thorough=True)
        )

    return _marked(exercise, run, backend, progress)


def _marked(exercise: Exercise, run: Runner, backend: str, progress: Progress | None) -> Marking:
    """The CPU model marks, so that everyone gets the same mark. The run that is shown is on `backend`."""
    marks, reports, every = [], [], trials(exercise)
    for done, trial in enumerate(every):
        if progress:
            progress(done / len(every), trial.title)
        reports.append(run(trial.workload, "model"))
        marks.append(Mark(trial, _fault(reports[-1], trial.workload)))
        if reports[-1].trace.unfinished:
            break
    first = next((index for index, each in enumerate(marks) if each.fault), 0)
    again = backend != "model" and not reports[first].trace.unfinished
    report = run(marks[first].trial.workload, backend) if again else reports[first]
    return Marking(tuple(marks), marks[first], report)


def _fault(report: Report, workload: Workload) -> str:
    if report.trace.unfinished:
        return "Did not finish"
    cause = next((finding for finding in report.findings if finding.kind != "wrong-result"), None)
    if cause:
        return cause.headline
    if report.result != report.expected:
        return f"Gave {gave(report)}, not {should_give(report)}"
    if report.findings:
        return report.findings[0].headline
    loop = math.ceil(workload.n / (workload.geometry.blocks * workload.geometry.threads))
    if (chain := longest_chain(report)) > loop + 2 * math.log2(workload.geometry.threads) + SPARE_ROUNDS:
        return f"Right, but no tree: {chain} steps in a row"
    return ""

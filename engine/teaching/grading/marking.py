"""Marks one kernel against a task. The CPU model marks, so that everyone gets the same mark."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...analysis.findings.finding import Finding
from ...analysis.report import Report
from ...backends.execute import execute
from ...compiler.numba.built_in import compiler_version
from ...core.errors import CompileError, InputError, addressing
from ...core.geometry import show
from ...core.plan import Plan
from ...core.text import counted
from ...core.trace.data import Shown
from ...own.checker.prepare import Prepared
from ...own.checker.variations import data_is_to_blame
from .choose_kernel import survey_answer
from .data import Fresh, require_sign
from .judging import explained, fault_of
from .staging import A_MOMENT, Compiler, Stage
from .task import Task, Trial
from .time_limit import judge_time

Progress = Callable[..., object]


@dataclass(frozen=True, eq=False)
class Mark:
    trial: Trial
    grid: tuple[int, ...]
    failure: Finding | None

    @property
    def fault(self) -> str:
        """Empty if it passed."""
        return self.failure.headline if self.failure else ""

    @property
    def launch(self) -> str:
        return f"n = {show(self.trial.shape)}, {show(self.grid)} × {show(self.trial.block)} threads"


@dataclass(frozen=True, eq=False)
class Marking:
    marks: tuple[Mark, ...]
    """They end early at a trial that did not finish."""
    shown: Mark
    """The first to fail, or else the first."""
    report: Report
    """The report of the trial that is shown."""
    plan: Plan
    """The plan of that trial."""

    @property
    def passed(self) -> bool:
        return not self.shown.fault

    @property
    def exit_status(self) -> int:
        return 0 if self.passed else self.report.exit_status or 1

    @property
    def summary(self) -> str:
        if self.passed:
            return f"Passed: correct, with no findings, on all {counted(len(self.marks), 'input')}."
        if self.report.trace.unfinished:
            return f"Not yet: it did not finish. {self.report.trace.unfinished}"
        failed = sum(bool(mark.fault) for mark in self.marks)
        return f"Not yet: it fails {failed} of the {counted(len(self.marks), 'input')}."

    def to_json(self) -> dict[str, Any]:
        rows = [{"input": m.trial.title, "launch": m.launch, "fault": m.fault or None} for m in self.marks]
        why = self.shown.failure.what if self.shown.failure else ""
        return {"passed": self.passed, "summary": self.summary, "why": why, "trials": rows}


def mark(
    task: Task,
    source: str | bytes,
    *,
    filename: str = "",
    backend: str = "auto",
    progress: Progress | None = None,
    every: bool = True,
) -> Marking:
    """Anybody's Numba or CUDA C++. It is read as any paste is, and is given no folder to include from."""
    if not compiler_version():
        advice = " Choose one of the exercise's ready-made edits instead." if task.edits else ""
        raise CompileError(
            "Marking your own code needs the CUDA compiler, numba-cuda, which is not installed: NVIDIA "
            f"offers it for Linux and Windows only.{advice}"
        )
    return mark_compiled(task, partial(survey_answer, source, filename), backend, progress, every)


def mark_compiled(
    task: Task, compiler: Compiler, backend: str, progress: Progress | None, every: bool = True
) -> Marking:
    """The run that is shown is on `backend`. Unless `every` trial is wanted, the first failure ends it."""
    stage = Stage(task, compiler)
    marks: list[Mark] = []
    shown: tuple[Mark, Prepared, Report] | None = None
    with addressing("exercise"):  # the settings are the task's, so advice on changing them is left out
        for done, trial in enumerate(task.trials):
            if progress:
                progress(done / len(task.trials), trial.title)
            if not (outcome := _tried(stage, trial)):
                continue
            fault, prepared, report = outcome
            first_fault = fault and not (shown and shown[0].fault)
            if fault and first_fault:
                fault = explained(fault, task, prepared, task.seconds_for(trial))
            marks.append(Mark(trial, prepared.call.grid, fault))
            shown = (marks[-1], prepared, report) if first_fault or not shown else shown
            if fault and (report.trace.unfinished or not every):
                break
        assert shown is not None
        if task.most_us and not shown[0].fault:
            marks.append(Mark(task.timed, *judge_time(stage)))
            shown = (marks[-1], *shown[1:]) if marks[-1].fault else shown
        chosen, prepared, report = shown
        block = chosen.failure.block if chosen.failure else 0
        if (backend != "model" or block) and not report.trace.unfinished:
            report = _run(prepared, task.seconds_for(chosen.trial), backend, block)
    return Marking(tuple(marks), chosen, report, prepared.plan)


def _tried(stage: Stage, trial: Trial) -> tuple[Finding | None, Prepared, Report] | None:
    """None where data of our own choosing is more than the kernel's types, or the reference, can take."""
    for prepared in stage.builds(trial):
        try:
            require_sign(trial.data, prepared.call.dtype)
            report = _run(prepared, stage.task.seconds_for(trial))
        except InputError:
            if trial.optional:
                return None
            raise
        if fault := fault_of(stage.task, prepared, report, stage.task.seconds_for(trial)):
            break
    may_overflow = fault and trial.optional and not isinstance(trial.data, Fresh)
    return None if may_overflow and data_is_to_blame(prepared, report) else (fault, prepared, report)


def _run(prepared: Prepared, seconds: float, backend: str = "model", block: int = 0) -> Report:
    """It shows `block`, or else the block of the first finding."""
    is_spent = prepared.completed.trial.run.out_of_time
    trace = execute(
        prepared.plan,
        backend=backend,
        shown=Shown(0, block) if block else None,
        thorough=True,
        seconds=A_MOMENT if is_spent else seconds,
    )
    if is_spent and trace.unfinished:
        trace = replace(trace, unfinished=f"The CPU model stopped it after {seconds:g} s of processor time.")
    return Report(trace)

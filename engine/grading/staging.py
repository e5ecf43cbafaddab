"""Sets a kernel up for a task's trials: as the task says, and where it is silent, to suit the kernel."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..data.patterns import Pattern
from ..own import limits
from ..own.checker.prepare import Prepared
from ..own.infer.survey import Survey
from ..own.options import Options
from ..plan import Answer
from .task import Task, Trial

Compiler = Callable[..., Survey]
"""From the keywords of `check` to one source's survey."""

_VALUES_A_SECOND = 25_000


class Stage:
    """One kernel under one task. Its host code may tell its types, but never its launch or its arrays."""

    def __init__(self, task: Task, compiler: Compiler) -> None:
        self.task, self.compiler = task, compiler
        self._surveys: dict[Any, Survey] = {}
        self._prepared: dict[Any, list[Prepared]] = {}

    def seconds(self, trial: Trial) -> float:
        """Of processor time, so that a busy machine fails nobody."""
        return self.task.seconds or round(limits.RUN_SECONDS + trial.n / _VALUES_A_SECOND)

    def builds(self, trial: Trial) -> Iterator[Prepared]:
        """One, unless the source has a version for each card."""
        size = trial.shape, trial.block
        if size not in self._prepared:
            self._prepared[size] = [self._prepare(survey, trial) for survey in _versions(self._survey(trial))]
        return (on(prepared, trial.data) for prepared in self._prepared[size])

    def _survey(self, trial: Trial) -> Survey:
        """Only a template's arguments can make the code depend on n."""
        settings, launch = self.task.settings(trial), (trial.block, len(trial.shape))
        found = self._surveys.get(launch)
        if found is None or (found.compiled.constants and found.options.shape != trial.shape):
            found = self._surveys[launch] = self.compiler(**settings)
        return replace(found, options=Options.of(**settings), host=None, host_for=None)

    def _prepare(self, survey: Survey, trial: Trial) -> Prepared:
        prepared = Prepared.of(survey, self.seconds(trial))
        # A block for each value would leave nothing to reduce.
        too_many = len(prepared.setup.shape) == 1 and prepared.setup.geometry.blocks > trial.covering
        if too_many and not survey.options.grid:
            options = replace(survey.options, grid=(trial.covering,))
            seconds = self.seconds(trial) if prepared.inference.results.trial.finished else A_MOMENT
            prepared = Prepared.of(replace(survey, options=options), seconds)
        return prepared if self.task.result == "partials" else _to_the_whole_answer(prepared)


A_MOMENT = 0.2
"""For a kernel that has already used up its time."""


def on(prepared: Prepared, data: Pattern) -> Prepared:
    return replace(prepared, setup=replace(prepared.setup, data=data))


def _versions(survey: Survey) -> list[Survey]:
    kernels = [kernel for _, kernel in survey.compiled.branches] or [survey.compiled.kernel]
    return [replace(survey, compiled=replace(survey.compiled, kernel=kernel)) for kernel in kernels]


def _to_the_whole_answer(prepared: Prepared) -> Prepared:
    """`check` takes a scan or a histogram of each block for a first pass. This task asks for the last."""
    claim = prepared.setup.claim
    assert claim is not None
    if claim.framing.per == "run":
        claim = replace(claim, framing=replace(claim.framing, per=None, width=0))
    if claim.answer.kind == "partials":
        claim = replace(claim, answer=Answer.at(claim.answer.buffer, "vector", claim.answer.width))
    return replace(prepared, setup=replace(prepared.setup, claim=claim))

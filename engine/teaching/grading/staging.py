"""Sets a kernel up for a task's trials: as the task says, and where it is silent, to suit the kernel."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ...core.plan import Answer
from ...own.checker.prepare import Prepared
from ...own.checker.variations import aimed
from ...own.options import Options
from ...own.search.bins import with_room_for
from ...own.search.search import complete
from ...own.search.survey import Survey
from .task import Task, Trial

Compiler = Callable[..., Survey]
"""From the keywords of `check` to one source's survey."""

A_MOMENT = 0.2
"""The seconds for a kernel that used up its time in a trial run. It is run again only to be drawn."""
_LOOPING_BLOCKS, _TURNS = 32, 8


class Stage:
    """One kernel under one task. Its host code tells neither its launch nor what its arrays start as."""

    def __init__(self, task: Task, compiler: Compiler) -> None:
        self.task, self.compiler = task, compiler
        self._surveys: dict[Any, Survey] = {}
        self._prepared: dict[Any, list[Prepared]] = {}

    def builds(self, trial: Trial) -> Iterator[Prepared]:
        """One, unless the source has a version for each card, or the task's inputs cannot fill every bin."""
        size = trial.shape, trial.block
        if size not in self._prepared:
            self._prepared[size] = [self._prepare(survey, trial) for survey in _versions(self._survey(trial))]
        is_longest = math.prod(trial.shape) == max(math.prod(each.shape) for each in self.task.trials)
        for each in self._prepared[size]:
            patterns = list(aimed(each, trial.data)) if is_longest else []
            yield from map(each.with_data, patterns or [trial.data])

    def _survey(self, trial: Trial) -> Survey:
        """Only a template's arguments can make the code depend on n."""
        settings, launch = self.task.settings(trial), (trial.block, len(trial.shape))
        found = self._surveys.get(launch)
        if found is None or (found.compiled.constants and found.options.shape != trial.shape):
            found = self._surveys[launch] = self.compiler(**settings)
        return replace(found, options=Options.of(**settings), host=None, host_for=None)

    def _prepare(self, survey: Survey, trial: Trial) -> Prepared:
        seconds = self.task.seconds_for(trial)
        prepared = Prepared.of(complete(survey, seconds))
        if not survey.options.grid and len(prepared.call.shape) == 1:
            prepared = _with_fair_grid(prepared, trial.covering)
        if prepared.bins and trial.bins:
            roomy = with_room_for(trial.bins, prepared.completed.trial, prepared.call)
            prepared = replace(prepared, call=roomy, bins=trial.bins)
        return prepared if self.task.result == "partials" else _to_the_whole_answer(prepared)


def _with_fair_grid(prepared: Prepared, covering: int) -> Prepared:
    """A block for each value would leave nothing to reduce. A grid-stride loop gets to take some turns."""
    trial, blocks = prepared.completed.trial, prepared.call.geometry.blocks

    def with_blocks(count: int) -> Prepared:
        return prepared.varied(prepared.completed.again(trial.survey.with_options(grid=(count,))))

    fewer = max(_LOOPING_BLOCKS, math.ceil(covering / _TURNS))
    may_loop = trial.survey.usage.reads_grid_size and trial.survives
    if may_loop and fewer < min(blocks, covering):
        looping = with_blocks(fewer)
        if looping.completed.trial.misfit <= trial.misfit and not looping.completed.trial.strays:
            return looping
    return with_blocks(covering) if blocks > covering else prepared


def _versions(survey: Survey) -> list[Survey]:
    kernels = [kernel for _, kernel in survey.compiled.branches] or [survey.compiled.kernel]
    return [replace(survey, compiled=replace(survey.compiled, kernel=kernel)) for kernel in kernels]


def _to_the_whole_answer(prepared: Prepared) -> Prepared:
    """`check` takes a scan or a histogram of each block for a first pass. This task asks for the last."""
    claim = prepared.call.claim
    assert claim is not None
    if claim.framing.per == "run":
        claim = replace(claim, framing=replace(claim.framing, per=None, width=0))
    if claim.answer.kind == "partials":
        claim = replace(claim, answer=Answer.at(claim.answer.buffer, "vector", claim.answer.width))
    return replace(prepared, call=replace(prepared.call, claim=claim))

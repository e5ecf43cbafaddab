"""The further runs that a kernel must get through before it passes."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...analysis.report import Report
from ...core.data.patterns import PATTERNS, Pattern
from ...core.number_types import number_type
from ...core.wording import Message, Option, give
from .prepare import Prepared

_MOST_ROUNDS = 8
"""Of data that fills every bin, for an input with fewer values than there are bins."""


def exposing_data(prepared: Prepared) -> Iterator[Pattern]:
    """Where no data was asked for, luck does not pass."""
    call, problem = prepared.call, prepared.call.problem
    if prepared.survey.options.data_was_given or not call.inputs:
        return
    seed = call.data.seed if isinstance(call.data, Pattern) else 0
    if not call.is_compared and call.data_name in prepared.survey.usage.indices:
        return
    for name in problem.exposing if problem and not (call.reference or call.expect) else ("distinct",):
        pattern = Pattern(name, seed, prepared.bins or 1)
        tied = prepared.completed.purpose.any_tie and name != "falling"
        if not tied and pattern.fits(call.dtype):
            rounds = min(math.ceil(prepared.bins / call.n), _MOST_ROUNDS) if name.startswith("every") else 1
            yield from (replace(pattern, seed=seed + each) for each in range(rounds))


def other_data(prepared: Prepared) -> Iterator[Prepared]:
    """For a long input, at a shorter one, since these runs differ in their values alone."""
    varied = prepared.short
    for pattern in exposing_data(prepared):
        hides = f"Random digits hide this fault, so this run is on other data ({PATTERNS[pattern.name]})."
        remark = Message(hides, " To repeat it, ", give, Option("data", pattern.name), ".")
        yield replace(varied.with_data(pattern), remark=(*prepared.remark, remark))


def other_cards(prepared: Prepared) -> Iterator[Prepared]:
    """Each further version of a source that asks for `__CUDA_ARCH__`."""
    survey = prepared.survey
    for _, kernel in survey.compiled.branches:
        if kernel.ptx != survey.compiled.kernel.ptx:
            build = replace(survey, compiled=replace(survey.compiled, kernel=kernel))
            yield prepared.varied(prepared.completed.again(build))


def fewer_blocks(prepared: Prepared) -> Prepared | None:
    """For a loop over the grid, a launch in which it has to take several turns. None if that reads less."""
    call, trial = prepared.call, prepared.completed.trial
    if not (trial.survey.usage.reads_grid_size and call.sources["grid"] == "assumed"):
        return None
    if call.geometry.blocks <= 2:
        return prepared
    fewer = prepared.completed.again(grid=tuple(min(count, 2) for count in call.grid))
    return prepared.varied(fewer) if fewer.trial.survives and fewer.trial.misfit <= trial.misfit else None


def ragged(prepared: Prepared, multiple: int = 1) -> Prepared | None:
    """With each assumed size a little smaller, so that it is an odd multiple of `multiple`."""
    sizes = sorted({size for size in prepared.completed.assumed_sizes.values() if size % 8 == 0})
    less = (3, 5, 7, 1, 3, 5) if multiple == 1 else (1,) * len(sizes)
    changed = {size: size - multiple * step for size, step in zip(sizes, less, strict=False)}
    if not changed or min(changed.values()) < 2:
        return None
    return prepared.varied(prepared.completed.with_sizes(changed))


def data_is_to_blame(prepared: Prepared, report: Report) -> bool:
    """Whether data of our choosing is more than the kernel's types can hold, or indexes past an array."""
    call, kinds = prepared.call, report.kinds
    assert call.claim is not None
    if not call.is_compared:  # a logarithm or a root has no value for half of it
        return kinds <= {"overflow", "narrowing"}
    output = number_type(prepared.plan.buffer(call.claim.answer.buffer).dtype)
    expected = np.array(report.expected, np.float64)
    too_large = bool(((expected > output.highest) | (expected < output.lowest)).any())
    wraps = "overflow" in kinds and not number_type(call.dtype).is_float
    indexes = bool(call.reference or call.expect) and call.data_name in prepared.survey.usage.indices
    return too_large or wraps or indexes

"""The further runs that a kernel must get through before it passes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...analysis.report import Report
from ...analysis.words import listed
from ...backends.model.tape.uncompared import first_uncompared
from ...core.data.patterns import FILLING_BINS, PATTERNS, Pattern, seeds_to_fill
from ...core.geometry import WARP
from ...core.number_types import number_type
from ...core.wording import Message, Option, give
from ..search.bins import values_counted
from ..search.other_bins import counts_its_data
from .prepare import Prepared

_FOR_ANY_REFERENCE = ("distinct", "negative")
_FEW_ROUNDS, _MOST_ROUNDS = 2, 64
"""Of data that fills every bin, for an input with too few values to do so at once."""


def exposing_data(prepared: Prepared) -> Iterator[Pattern]:
    """Where no data was asked for, luck does not pass."""
    call, problem = prepared.call, prepared.call.problem
    if prepared.survey.options.data_was_given or not call.inputs:
        return
    seed = call.data.seed if isinstance(call.data, Pattern) else 0
    if not call.is_compared and call.data_name in prepared.survey.usage.indices:
        return
    if isinstance(call.data, Pattern) and not prepared.bins and counts_its_data(prepared.completed.trial):
        rounds = min(seeds_to_fill(call.data.bins, call.n), _MOST_ROUNDS)
        yield from (replace(call.data, seed=seed + each) for each in range(1, rounds))
        return
    names = problem.exposing if problem else ("distinct",)
    if call.reference or call.expect:
        known = prepared.as_recognised and prepared.as_recognised.call.problem
        names = tuple(dict.fromkeys((*_FOR_ANY_REFERENCE, *(known.exposing if known else ()))))
    for name in names:
        pattern = Pattern(name, seed)
        tied = prepared.completed.purpose.any_tie and name != "falling"
        if not tied and pattern.fits(call.dtype):
            yield from aimed(prepared, pattern)


def aimed(prepared: Prepared, pattern: Pattern) -> Iterator[Pattern]:
    """The pattern, with the seeds that suit this kernel.

    A peak goes where the kernel's max does not look. Bins that one input cannot fill take several seeds.
    """
    if pattern.name == "peak":
        place = first_uncompared(prepared.plan)
        return iter([] if place is None else [replace(pattern, seed=place)])
    rounds = min(_rounds(prepared), _MOST_ROUNDS) if prepared.bins and pattern.name in FILLING_BINS else 1
    return (replace(pattern, seed=pattern.seed + each) for each in range(rounds))


def untried_bins(prepared: Prepared) -> Iterator[str]:
    """A doubt, if there are too many bins to be filled from so short an input."""
    is_short = _rounds(prepared) > _MOST_ROUNDS and not prepared.survey.options.data_was_given
    if is_short and _rounds(_long_enough(prepared)) > _MOST_ROUNDS:
        few = f"This input is too short to try all {prepared.bins:,} bins. For a longer one, "
        yield Message(few, give, Option("n"), ".")


def _rounds(prepared: Prepared) -> int:
    return seeds_to_fill(prepared.bins, values_counted(prepared.call))


def _long_enough(prepared: Prepared) -> Prepared:
    """A histogram on a multiple of its input that fills every bin at once, if it reads all of that."""
    completed, call = prepared.completed, prepared.call
    if (
        (rounds := _rounds(prepared)) <= _FEW_ROUNDS
        or completed.trial.host
        or call.sources["grid"] == "given"
    ):
        return prepared
    longer = completed.resized((rounds * call.shape[0], *call.shape[1:]), source="assumed")
    fits = longer.trial.survives and longer.call.problem is call.problem
    return prepared.varied(longer) if fits and longer.trial.misfit <= completed.trial.misfit else prepared


def other_data(prepared: Prepared) -> Iterator[Prepared]:
    """For a long input, at a shorter one, since these runs differ in their values alone."""
    varied = prepared.short
    if varied.bins and not varied.survey.options.data_was_given:
        varied = _long_enough(varied)
    for pattern in exposing_data(varied):
        words = PATTERNS[pattern.name]
        words += f", from 0 to {varied.bins - 1:,}" if varied.bins and pattern.name in FILLING_BINS else ""
        hides = f"Random digits hide this fault, so this run is on other data ({words})."
        repeat = Message(hides, " To repeat it, ", give, Option("data", pattern.name), ".")
        remark = f"{hides} Its seed is {pattern.seed}." if pattern.seed else repeat
        # Equal values show a count that is too narrow only if there are enough of them.
        sized = prepared if pattern.name == "ones" else varied
        yield replace(sized.with_data(pattern), remark=(*prepared.remark, remark))


def other_cards(prepared: Prepared) -> Iterator[Prepared]:
    """Each further version of a source that asks for `__CUDA_ARCH__`."""
    survey = prepared.survey
    for _, kernel in survey.compiled.branches:
        if kernel.ptx != survey.compiled.kernel.ptx:
            build = replace(survey, compiled=replace(survey.compiled, kernel=kernel))
            yield prepared.varied(prepared.completed.again(build))


def other_configurations(prepared: Prepared) -> Iterator[Prepared]:
    """Each further configuration that the autotuner may choose, on the same arrays."""
    survey, call = prepared.survey, prepared.call
    for args in survey.compiled.autotuning.configurations[1:] if survey.compiled.autotuning else ():
        block = (int(args["num_warps"]) * WARP,) if "num_warps" in args else call.block
        configured = survey.with_args(args, call.scalars, {call.data_name: call.shape}, block)
        values = listed([f"{name} = {text}" for name, text in args.items()])
        remark = f"The autotuner's first configuration hides this fault, so this run has another: {values}."
        yield replace(prepared.varied(prepared.completed.again(configured, block=block)), remark=(remark,))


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


def only_rounds_badly(prepared: Prepared, report: Report, judged: Callable[[Prepared], Report]) -> bool:
    """Whether a kernel that misses the user's reference on a known problem's data still solves that problem.

    The problem knows how much a sound method rounds on such data, and the reference does not.
    """
    call = prepared.call
    is_borrowed = isinstance(call.data, Pattern) and call.data.name not in _FOR_ANY_REFERENCE
    if not (is_borrowed and (call.reference or call.expect) and prepared.as_recognised):
        return False
    known = judged(prepared.as_recognised.with_data(call.data))
    problems, users = (np.array(each.expected, np.float64).reshape(-1) for each in (known, report))
    agree = problems.shape == users.shape and np.allclose(problems, users, 1e-3, 1e-3)
    return agree and known.verdict != "faulty"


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
    return too_large or wraps or (indexes and not counts_its_data(prepared.completed.trial))

"""Data for a kernel that counts in wide or offset bins, which the digits would hardly reach."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.data.patterns import Pattern
from ...core.errors import InputError
from ...core.number_types import number_type
from ...core.problems.user_reference import outputs_of
from ..call.call import Call
from ..call.make_plan import make_plan, reference_of
from ..recognition.kernel_names import claimed_by
from .bins import DIGITS, MOST_TRIED, USUAL_BINS
from .runner import Runner
from .trial import Trial


def counts_its_data(trial: Trial) -> bool:
    """Whether the data only chooses cells, and the kernel adds to those or is called a histogram."""
    use, call = trial.survey.usage, trial.call
    if call.data_name not in use.indices or any(use.holds[name] - {name} for name in trial.written):
        return False
    adds = any(trial.run.arrays[name].needs_start for name in trial.written)
    return adds or any(problem.answer == "bins" for problem in claimed_by(call.kernel.name))


def data_for_other_bins(trial: Trial, call: Call, runner: Runner) -> Pattern | None:
    """The pattern that fills most bins and stays inside the arrays. None leaves the call's own data."""
    options, data = trial.survey.options, call.data
    is_plain = call.problem is not None and not (call.reference or call.expect)
    if is_plain or not isinstance(data, Pattern) or not (trial.run.finished and counts_its_data(trial)):
        return None
    if options.data_was_given and data.name != "every-bin":
        return None
    scores: dict[Pattern, int] = {}

    def filled(pattern: Pattern) -> int:
        if pattern not in scores:
            scores[pattern] = _bins_filled(trial, replace(call, data=pattern), runner)
        return scores[pattern]

    most = min(MOST_TRIED, 2 ** number_type(call.dtype).precision)
    fractions, letters, whole = (Pattern(name, data.seed) for name in ("uniform", "letters", "every-bin"))
    if not options.data_was_given and fractions.fits(call.dtype) and filled(fractions) > 1:
        return fractions
    whole = replace(
        whole, bins=_widest(lambda bins: filled(replace(whole, bins=bins)), most, call.is_compared)
    )
    best = whole if options.data_was_given or filled(whole) >= filled(letters) else letters
    return best if filled(best) > 0 else None


def with_room_for_counts(trial: Trial, call: Call, runner: Runner) -> Call:
    """The trial measured the outputs with other floats, such as the ends of the range, than the call has."""
    if call.is_compared or call.scalars == trial.call.scalars or not counts_its_data(trial):
        return call
    roomy = _roomy(trial, call)
    reached = runner.run(roomy).arrays
    grown = (each for each in call.arrays.values() if each.size < roomy.arrays[each.name].size)
    return call.with_shapes({e.name: (min(max(e.size, reached[e.name].reach), MOST_TRIED),) for e in grown})


def _roomy(trial: Trial, call: Call) -> Call:
    flat = (name for name, each in call.arrays.items() if each.role != "input" and len(each.shape) == 1)
    return call.with_shapes({name: (MOST_TRIED,) for name in flat if name not in trial.bounded})


def _widest(filled: Callable[[int], int], most: int, is_compared: bool) -> int:
    """The range of values is doubled until that fills fewer bins, and is cut back if it strays."""
    low = DIGITS
    while low < most and (is_compared or 0 <= filled(low) < USUAL_BINS // 2):
        high = 1 << low.bit_length()
        if filled(high) < 0:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if filled(middle) < 0 else (middle, high)
            break
        if filled(high) < filled(low):
            break
        low = high
    return low


def _bins_filled(trial: Trial, call: Call, runner: Runner) -> int:
    """By the user's reference if there is one, and else by the kernel. It is -1 if the data does not fit."""
    assert call.claim is not None
    function = reference_of(call)
    run = runner.run(call if function else _roomy(trial, call))
    if run.strays_elsewhere or any(each.strays for each in run.arrays.values()):
        return -1
    if function is None:
        others = run.arrays.keys() - {call.data_name}
        return sum(int(np.count_nonzero(run.arrays[name].values)) for name in others)
    values = {each.name: each.values() for each in make_plan(call, limited=False).inputs}
    try:
        counts = np.concatenate(
            outputs_of(function, [values[e.same_as or e.name] for e in call.named("input")])
        )
    except InputError:
        return -1
    return int(np.count_nonzero(counts)) if len(counts) == call.claim.answer.count else -1

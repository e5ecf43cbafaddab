"""What a kernel that solves no problem is presumed to be meant for, by its name or its plain arithmetic."""

from collections.abc import Iterator

import numpy as np

from ...core.problems import Problem, problems
from ..recognition.claim import Claim
from ..recognition.kernel_names import claimed_by
from ..recognition.observed import Observed
from .bins import counts_by_value
from .claimed_call import Basis
from .plain_operation import COMPARES, plain_operation
from .runner import Runner
from .trial import Trial


def presumptions(trial: Trial, seen: Observed, runner: Runner) -> Iterator[tuple[Problem, Basis]]:
    call = trial.call
    # Only where its shape is sure can a kernel that does not match be held to rows, or to their absence.
    is_sure = call.data_name in seen.fixed or len(call.shape) == 2
    for problem in claimed_by(call.kernel.name):
        if problem.answer == "one" or (
            counts_by_value(trial, runner) if problem.answer == "bins" else is_sure
        ):
            yield problem, "name"
    plain = plain_operation(trial.survey.usage, list(seen.inputs))
    steps = np.diff(np.flatnonzero(trial.run.arrays[call.data_name].read))
    takes_a_slice = len(steps) > 1 and steps.min() > 1  # such as a diagonal, or every other value
    # With no barrier, a kernel that works in place can only be one level of a tree.
    one_level = seen.results[0] == call.data_name and not trial.survey.usage.has_barrier
    if not plain or len(seen.results) > 1 or one_level or takes_a_slice or trial.survey.options.per:
        return
    if plain == COMPARES:  # even a faulty max comes out nearer to the largest value than to the smallest
        left = seen.read(seen.cells(seen.results[0])).astype(np.float64)
        plain = "max" if np.nanmedian(left) > np.median(seen.data.astype(np.float64)) else "min"
    yield problems()[plain], "arithmetic"


def needs_nothing_else(trial: Trial, claim: Claim, seen: Observed) -> bool:
    """Whether every scalar that the kernel uses has a part in the problem. Another may change the answer."""
    call = trial.call
    sides = {side for shape in (*claim.shapes.values(), call.shape) for side in shape}
    return all(
        each.role != "value"
        or each.value in sides
        or each.name not in trial.survey.usage.scalars
        or (claim.problem and claim.problem.answer == "bins")
        for each in call.arguments
        if not each.is_array
    )

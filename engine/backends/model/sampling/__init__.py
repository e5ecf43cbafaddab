"""Run a few blocks of each launch, and a few turns of each long loop, to count what the whole would do.

It is the model's own machine that runs them, but with no graph, no checks and no large array.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....analysis.limits.sample import Sample
from ....core.errors import LimitError, UnsupportedError
from ....core.plan import Plan
from ..machine.stops import OverLimit, Stopped
from .folded_memory import FoldedSession
from .sampler import Sampler

SECONDS = 10.0


def sample(plan: Plan, seconds: float = SECONDS) -> Iterator[Sample]:
    """A sample of each launch of the plan."""
    session = FoldedSession(plan, seconds)
    for index, launch in enumerate(plan.launches):
        first = _run(Sampler(session, index))
        swaps = any("cas" in each.modifiers and each.space != "shared" for each in first.program.instructions)
        if swaps and launch.blocks > 2 * len(first.stands_for):
            first = replace(first, later=_run(Sampler(session, index)))
        yield first


def _run(sampler: Sampler) -> Sample:
    try:
        with np.errstate(all="ignore"):
            return sampler.run()
    except OverLimit:
        raise LimitError(
            f"The time cannot be estimated: the loop around line {sampler.line} runs too long, and its "
            "number of turns does not follow from a counter with a fixed step. Try a smaller n."
        ) from None
    except Stopped as stop:
        raise UnsupportedError(f"The time cannot be estimated. {stop}") from None

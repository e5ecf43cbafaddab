"""The sizes and starting values of the arrays that are no input."""

import math
from dataclasses import replace

from ...model.probe import Probe
from ..planning.setup import Claim, Setup
from .recognise import Recognition
from .results import Results
from .survey import Survey
from .trial_runs import Trials, ample_sizes, used_shape


def with_outputs(setup: Setup, survey: Survey, trials: Trials) -> tuple[Setup, Probe]:
    """A Numba kernel may take its sizes from its output. Then too large an output sends it past its input."""
    ample = ample_sizes(setup)
    roomy = trials.with_room(replace(setup, sizes=ample))
    data, flat = (
        setup.inputs[0].name,
        [r.name for r in setup.named("output") if len(ample.get(r.name, ())) == 1],
    )
    if setup.kernel.language == "numba" and roomy[1].arrays[data].strays and len(setup.shape) > 1 and flat:
        for count in (setup.n // setup.shape[-1], setup.shape[-1]):
            exact = replace(setup, sizes=ample | dict.fromkeys(flat, (count,)))
            trial = trials.run(exact)
            if not any(array.strays for array in trial.arrays.values()) and trial.arrays[data].read.all():
                return exact, trial
    return roomy


def fitted(results: Results, found: Recognition) -> Setup:
    """Each array gets the cells that are used of it, or that its problem gives it; and a fitting start."""
    setup, arrays, use, claim = results.setup, results.trial.arrays, results.survey.usage, found.claim
    sizes, starts = dict(setup.sizes), dict(setup.starts)
    for name, size in setup.sizes.items() if results.trial.finished else ():
        if len(size) == 1:
            sizes[name] = max(used_shape(arrays[name], size), (setup.arrays[name].parameter.width,))
        if claim.problem and arrays[name].needs_start and use.holds[name]:
            starts.setdefault(name, claim.problem.start)
    for each in (claim, *found.others):
        for cells in each.answer.places:
            if (
                each.problem
                and cells.buffer in sizes
                and use.holds[cells.buffer]
                and arrays[cells.buffer].needs_start
                and cells.buffer not in setup.starts
            ):
                starts[cells.buffer] = each.problem.start
            if cells.buffer in sizes:
                sizes[cells.buffer] = _room(sizes[cells.buffer], cells.end, each, setup, results)
    problem = claim.problem
    if problem and claim.framing.optional:
        flat = (name for name in claim.inputs[problem.inputs :] if setup.arrays[name].parameter.ndim == 1)
        sizes |= dict.fromkeys(flat, (claim.framing.width or setup.n,))
    elif not problem or setup.reference:
        for name in results.inputs[1:]:
            if setup.arrays[name].parameter.ndim == 1 and (
                arrays[name].reach > setup.n
                or setup.reference
                and arrays[name].reach < setup.n
                and len(setup.shape) > 1
            ):
                sizes[name] = (max(min(arrays[name].reach, 64 * setup.n), 1),)
    return replace(
        setup, sizes=sizes, starts=starts, claim=claim, others=found.others, written=results.written
    )


def _room(used: tuple[int, ...], end: int, claim: Claim, setup: Setup, results: Results) -> tuple[int, ...]:
    """A problem says how many values its answer has. A scan may add its total."""
    problem = claim.problem
    if len(used) > 1:
        return used if math.prod(used) >= end else (math.ceil(end / math.prod(used[1:])), *used[1:])
    if problem and problem.answer == "bins":
        return max(used, (setup.bins,))
    exact = (
        problem
        and claim.answer.kind == "vector"
        and not results.trial.arrays[claim.answer.buffer].read[end:].any()
    )
    return (
        (end,)
        if used[0] < end or (exact and used[0] > end + (len(claim.answer.places) == 1 and end == setup.n))
        else used
    )

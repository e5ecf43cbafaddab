"""The sizes and starting values of the arrays that are no input."""

import math
from dataclasses import replace

from ...backends.model.probe import Probe
from ...core.data.patterns import Pattern
from ...core.problems.reference import Number
from ...core.trace.answer import Cells
from ..planning.setup import Claim, Setup, Shape
from .recognise import Recognition
from .results import Results
from .survey import Survey
from .trial_runs import Trials, ample_sizes, used_shape

_MOST_TIMES_N = 64


def with_outputs(setup: Setup, survey: Survey, trials: Trials) -> tuple[Setup, Probe]:
    """A Numba kernel may take its sizes from its output. Then too large an output sends it past its input."""
    ample = ample_sizes(setup)
    roomy = trials.with_room(replace(setup, sizes=ample))
    data = setup.inputs[0].name
    flat = [role.name for role in setup.named("output") if len(ample.get(role.name, ())) == 1]
    if setup.kernel.language == "numba" and roomy[1].arrays[data].strays and len(setup.shape) > 1 and flat:
        for count in (setup.n // setup.shape[-1], setup.shape[-1]):
            exact = replace(setup, sizes=ample | dict.fromkeys(flat, (count,)))
            trial = trials.run(exact)
            if not any(array.strays for array in trial.arrays.values()) and trial.arrays[data].read.all():
                return exact, trial
    return roomy


def fitted(results: Results, found: Recognition) -> Setup:
    """With the claims, and the sizes and starting values that go with them."""
    claims = (found.claim, *found.others)
    without_ties = found.any_tie and not results.survey.options.data_was_given
    return replace(
        results.setup,
        data=Pattern("distinct") if without_ties else results.setup.data,
        sizes=_output_sizes(results, claims) | input_sizes(results, found.claim),
        starts=_starts(results, claims) | dict(results.setup.starts),
        claim=found.claim,
        others=found.others,
        written=results.written,
    )


def _starts(results: Results, claims: tuple[Claim, ...]) -> dict[str, Number]:
    """An array that gathers input values starts as its own problem says, or else as the answer's does."""
    problems = {claim.answer.buffer: claim.problem for claim in claims}
    starts: dict[str, Number] = {}
    for name in results.setup.sizes:
        problem = problems.get(name) or claims[0].problem
        gathers = results.trial.arrays[name].needs_start or not results.trial.finished
        if problem and gathers and results.survey.usage.holds[name]:
            starts[name] = problem.start
    return starts


def _output_sizes(results: Results, claims: tuple[Claim, ...]) -> dict[str, Shape]:
    setup, sizes = results.setup, dict(results.setup.sizes)
    for name, size in setup.sizes.items():
        if len(size) == 1 and results.trial.finished:
            sizes[name] = max(
                used_shape(results.trial.arrays[name], size), (setup.arrays[name].parameter.width,)
            )
    for claim in claims:
        for cells in claim.answer.places:
            if cells.buffer in sizes:
                sizes[cells.buffer] = _room(sizes[cells.buffer], cells, claim, results)
    return sizes


def _room(used: Shape, cells: Cells, claim: Claim, results: Results) -> Shape:
    """A problem says how many values its answer has, so a store past them is an overrun."""
    if math.prod(used) < cells.end:
        used = (math.ceil(cells.end / math.prod(used[1:])), *used[1:])
    if len(used) > 1 or not claim.problem:
        return used
    if claim.problem.answer == "bins":
        return max(used, (results.setup.bins,))
    spare = claim.problem.name == "exclusive-scan"  # which may store its total after them
    works_there = results.trial.arrays[cells.buffer].read[cells.end :].any()
    return (
        (cells.end,)
        if claim.answer.kind == "vector" and used[0] > cells.end + spare and not works_there
        else used
    )


def input_sizes(results: Results, claim: Claim) -> dict[str, Shape]:
    """Of the inputs after the first, where they are not as large as it is."""
    setup = results.setup
    further = [
        name for name in (claim.inputs or results.inputs)[1:] if setup.arrays[name].parameter.ndim == 1
    ]
    if claim.framing.optional:
        return dict.fromkeys(further, (claim.framing.width or setup.n,))
    if claim.problem and not setup.reference:
        return {}
    reaches = {name: min(results.trial.arrays[name].reach, _MOST_TIMES_N * setup.n) for name in further}
    return {
        name: (reach,)
        for name, reach in reaches.items()
        if reach > setup.n or (reach and len(setup.shape) > 1)
    }

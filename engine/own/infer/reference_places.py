"""Which cells answer to what the user's own reference returns."""

from dataclasses import replace
from itertools import permutations

from ...core.comparison import judge
from ...core.plan import Answer
from ...core.problems import problems
from ...core.problems.framing import Framing
from ...core.problems.user_reference import Function, outputs_of, problem_of
from ...core.trace.answer import Cells
from ..planning.setup import Claim
from .arrays import input_sizes
from .attempts import Outcome
from .recognise import Recognition
from .results import Results

_MOST_ARRAYS = 5


def place_reference(results: Results, function: Function) -> Recognition:
    """In the order of the kernel's parameters, unless another order fits."""
    setup, arrays = results.setup, results.trial.arrays
    setup = replace(setup, sizes={**setup.sizes, **input_sizes(results, Claim(Answer.at(results.holder)))})
    outcome = Outcome.of(setup, {name: array.values for name, array in arrays.items()})
    inputs = setup.for_reference(outcome.inputs)
    counts = [len(output) for output in outputs_of(function, inputs)]
    names = sorted(results.arrays, key=list(setup.arrays).index)[:_MOST_ARRAYS]

    claims = []
    if counts == [1]:
        claims = [
            c
            for name in results.arrays
            for p in problems().values()
            if p.plain
            for c in results.claims(name, p, True)
        ]
        claims = [Claim(c.answer, c.problem) for c in claims if not c.framing.per]
    for order in permutations(names, len(counts)):
        claims.append(
            Claim(Answer(tuple(map(Cells, order, counts)), "vector" if sum(counts) > 1 else "value"))
        )
    claims.append(Claim(Answer.at(results.arrays[0], "vector", sum(counts))))

    def fits(claim: Claim) -> bool:
        problem = problem_of(function, inputs, claim.problem)
        reference = Framing().reference(problem, inputs, setup.arrays[claim.answer.buffer].parameter.dtype)
        result = claim.answer.result(outcome.read, problem, lambda: inputs[0])
        return bool(judge(result, reference, setup.dtype, setup.n).correct)

    match = next(filter(fits, claims), None)
    claim = match or claims[0]
    left = set(results.arrays) - {cells.buffer for cells in claim.answer.places}
    others = tuple(Claim(Answer((results.cells(name),), "vector")) for name in results.arrays if name in left)
    return Recognition(claim, others, matched=bool(match))

"""Which cells answer to what the user's own reference or expression gives, and in which shapes it takes the
inputs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations, product

import numpy as np

from ...core.comparison import judge
from ...core.errors import InputError
from ...core.plan import Answer
from ...core.problems import problems
from ...core.problems.framing import Framing
from ...core.problems.problem import Shape
from ...core.problems.user_reference import Function, outputs_of, problem_of
from ...core.trace.answer import Cells
from ..call.call import Argument, Call
from ..call.make_plan import reference_of
from ..recognition.candidates import Asked, Candidates
from ..recognition.claim import Claim
from ..recognition.observed import Observed
from ..recognition.recognise import Recognition
from .observe import observe
from .runner import Runner
from .trial import Trial

_MOST_ARRAYS = 5
_MOST_LAYOUTS = 24


def placed(trial: Trial, runner: Runner) -> tuple[Call, Recognition]:
    """The first layout and placing that agree with a run; else the first that has room for the answer."""
    options, inputs = trial.survey.options, trial.call.named("input")
    tried: list[tuple[bool, Call, Recognition]] = []
    runs: dict[tuple[int, ...], Observed] = {}
    refusal = None
    for shapes in islice(product(*(_shapes(trial, each) for each in inputs)), _MOST_LAYOUTS):
        call = trial.call.with_shapes({each.name: shape for each, shape in zip(inputs, shapes, strict=True)})
        if (sizes := tuple(map(math.prod, shapes))) not in runs:
            runs[sizes] = observe(trial, call, runner)
        seen = runs[sizes]
        values = [
            seen.inputs[each.same_as or each.name].reshape(s) for each, s in zip(inputs, shapes, strict=True)
        ]
        function = reference_of(replace(call, reference=options.reference, expect=options.expect))
        assert function is not None
        try:
            counts = [len(output) for output in outputs_of(function, values)]
        except InputError as error:
            refusal = refusal or error
            continue

        claims = list(_placings(seen, counts, list(call.arrays), options.result))
        match = next((each for each in claims if _agrees(each, seen, function, values)), None)
        claim = match or claims[0]
        places = {cells.buffer: cells for cells in claim.answer.places}
        others = tuple(Claim(Answer((seen.cells(n),), "vector")) for n in seen.results if n not in places)
        found = Recognition(claim, others, matched=bool(match))
        if match:
            return call, found
        tried.append((all(seen.cells(name).end == cells.end for name, cells in places.items()), call, found))
    if not tried:
        raise refusal or InputError("The kernel has no input for the reference to work on.")
    return max(tried, key=lambda each: each[0])[1:]


def _agrees(claim: Claim, seen: Observed, function: Function, values: list[np.ndarray]) -> bool:
    problem = problem_of(function, values, claim.problem)
    reference = Framing().reference(problem, values, seen.arrays[claim.answer.buffer].dtype.name)
    result = claim.answer.result(seen.read, problem, lambda: values[0])
    return bool(judge(result, reference, seen.data.dtype.name, max(seen.data.size, 64)).correct)


def _shapes(trial: Trial, array: Argument) -> list[Shape]:
    """A pointer has no shape of its own, so each that the kernel's sizes allow is tried."""
    call = trial.call
    if array.source == "given" or call.kernel.arrays_carry_shape:
        return [array.shape]
    sizes = sorted({int(v) for v in call.scalars.values() if isinstance(v, int) and v > 1} | set(call.shape))
    is_open = array.name not in trial.bounded
    tables = sorted(product(sizes, repeat=2), key=math.prod)
    tables = [
        each for each in tables if math.prod(each) == array.size or (is_open and math.prod(each) > array.size)
    ]
    like_data = [call.shape] if array.size == call.n else []
    return list(dict.fromkeys([*like_data, array.shape, *tables[:6], (array.size,)]))


def _placings(seen: Observed, counts: list[int], order: list[str], result: str | None) -> Iterator[Claim]:
    """In the order of the kernel's parameters first."""
    names = sorted(seen.results, key=order.index)[:_MOST_ARRAYS]
    if counts == [1]:  # partial results are combined as those of a sum, a max or a min
        for name, problem in product(names, (each for each in problems().values() if each.plain)):
            claims = Candidates(seen, name, Asked(problem, result=result), forced=True).of(problem)
            yield from (Claim(each.answer, problem) for each in claims if not each.framing.per)
    for arrays in permutations(names, len(counts)):
        yield Claim(Answer(tuple(map(Cells, arrays, counts)), "vector" if sum(counts) > 1 else "value"))
    yield Claim(Answer.at(names[0], "vector", sum(counts)))

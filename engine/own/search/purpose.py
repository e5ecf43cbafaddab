"""What a trial's kernel should compute: what the user asks for, else what it does compute, else what its
name or its plain arithmetic says."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ...core.data.patterns import Pattern
from ...core.number_types import number_type
from ...core.problems import Problem, problems
from ...core.problems.framing import EPSILON
from ...core.problems.reference import Number
from ..call.call import Call
from ..recognition.candidates import Asked, Candidates
from ..recognition.claim import Claim
from ..recognition.kernel_names import claimed_by, is_misnamed
from ..recognition.observed import Observed
from ..recognition.recognise import Recognition, held_to, recognise, unknown
from .bins import counts_by_value
from .expected import placed
from .observe import observe, observed
from .other_bins import counts_its_data
from .plain_operation import COMPARES, plain_operation
from .trial import Runner, Trial

_UNLIKE_ANY_CONSTANT = (1.75, 0.625, 2.375, 0.4375, 3.125, 0.8125)
"""For floats that nobody gave, in a kernel that solves no known problem. A formula can then name them."""


@dataclass(frozen=True, eq=False)
class Purpose:
    call: Call
    """With its claims, and the shapes and starting values that go with them."""
    recognition: Recognition
    basis: Literal["asked", "run", "name", "arithmetic", ""] = ""
    """Why the kernel is held to its claim's problem."""
    any_tie: bool = False
    """It gives an index, but not the first of equal values; and nobody said that it should."""


def purpose_of(trial: Trial, runner: Runner, presume: bool = False) -> Purpose:
    """With `presume`, a kernel that solves nothing is held to what its name or its arithmetic says."""
    options, call = trial.survey.options, trial.call
    if options.reference or options.expect:
        return _purpose(trial, *placed(trial, runner), "asked")
    asked = _asked(trial)
    layout = observed(trial, call, trial.run)
    if options.op == "none" or not call.inputs:
        return _unknown(trial, unknown(layout, asked))
    first: tuple[Call, Observed, Recognition] | None = None
    for varied, among in _variations(trial, asked) if trial.run.finished else ():
        seen = observe(trial, varied, runner)

        def again(seed: int, varied: Call = varied) -> Observed:
            return observe(trial, varied, runner, Pattern("distinct", seed))

        found = recognise(seen, again, asked, among)
        if found.matched and not (presume and is_misnamed(call.kernel.name, found)):
            any_tie = not asked.problem and _takes_any_tie(trial, varied, found.claim, runner)
            return replace(
                _purpose(trial, varied, found, "asked" if asked.problem else "run"), any_tie=any_tie
            )
        if first is None or first[0].data != Pattern("distinct") == varied.data:
            first = varied, seen, found
    call, seen, found = first or (call, layout, unknown(layout, asked))
    if asked.problem and (held := held_to(asked.problem, seen, asked)):
        return _purpose(trial, call, held, "asked")
    for problem, basis in _presumptions(trial, seen, runner) if presume else ():
        judged = observe(trial, call, runner, Pattern("digits")) if problem.answer == "bins" else seen
        held = held_to(problem, judged, asked, forced=False)
        if held and _needs_nothing_else(trial, held.claim, seen):
            return _purpose(trial, call, held, basis)
    return _purpose(trial, call, found, "run") if found.matched else _unknown(trial, found)


def like(trial: Trial, earlier: Purpose, runner: Runner) -> Purpose:
    """Another trial of the same kernel, held to the same problem in the same way."""
    call, claim = trial.call, earlier.recognition.claim
    if earlier.call.reference or earlier.call.expect:
        return purpose_of(trial, runner)
    for each in earlier.call.arguments:
        if each.role == "input" or (not each.is_array and each.name not in trial.survey.sizes):
            call = call.with_argument(
                each.name, role=each.role, **({} if each.is_array else {"value": each.value})
            )
    call = replace(call, data_name=earlier.call.data_name)
    layout, asked = observed(trial, call, trial.run), replace(_asked(trial), problem=claim.problem)
    if not claim.problem:
        return _purpose(trial, call, unknown(layout, asked), "")
    candidates = Candidates(
        layout, claim.answer.buffer, replace(asked, epsilons=(claim.framing.epsilon,)), True
    )
    claims = list(candidates.of(claim.problem)) if claim.answer.buffer in layout.arrays else []

    def differences(other: Claim) -> tuple[bool, ...]:
        ours, theirs = claim.framing, other.framing
        place = other.answer.places[0].start != claim.answer.places[0].start
        kinds = (
            theirs.per != ours.per,
            other.inputs != claim.inputs,
            theirs.optional != ours.optional,
            place,
        )
        # With one block, partial results were one value.
        same_kind = other.answer.kind == claim.answer.kind or earlier.call.geometry.blocks == 1
        return *kinds, not same_kind, theirs.width != ours.width

    if not claims:
        return _purpose(trial, call, unknown(layout, asked), "")
    chosen = replace(min(claims, key=differences), is_variant=claim.is_variant)
    others = []
    for other in (each for each in earlier.recognition.others if each.answer.buffer in layout.arrays):
        beside = Candidates(layout, other.answer.buffer, replace(asked, problem=None, per=None))
        same = (
            (c for c in beside.of(other.problem) if c.framing.per == other.framing.per)
            if other.problem
            else ()
        )
        others.append(
            other
            if other.answer.count == 1 and other.answer.places[0].start
            else next(iter(same), None)
            or unknown(replace(layout, results=(other.answer.buffer,)), asked).claim
        )
    found = Recognition(chosen, tuple(others), earlier.recognition.matched)
    return replace(_purpose(trial, call, found, earlier.basis), any_tie=earlier.any_tie)


def _asked(trial: Trial) -> Asked:
    options = trial.survey.options
    floats = [
        each.value for each in trial.call.arguments if isinstance(each.value, float) and not each.is_array
    ]
    small = [value for value in floats if 0 <= value < 0.1]
    epsilons = (
        (options.epsilon,) if options.epsilon is not None else tuple(small[:1]) or (EPSILON, 1e-3, 1e-4)
    )
    return Asked(
        problems().get(options.op or ""),
        options.per,
        "partials" if options.passes else options.result,
        epsilons,
    )


def _accumulators(trial: Trial) -> list[str]:
    """The arrays that gather input values on top of what they held."""
    use, arrays = trial.survey.usage, trial.run.arrays
    outputs = (each for each in trial.call.arrays.values() if each.role != "input" and not each.same_as)
    return [
        e.name
        for e in outputs
        if (arrays[e.name].needs_start or not trial.run.finished) and use.holds[e.name]
    ]


def _neutral_start(trial: Trial, name: str) -> Number:
    operations = trial.survey.usage.atomic.get(name, set()) & {"add", "max", "min"}
    return -math.inf if operations == {"max"} else math.inf if operations == {"min"} else 0


def _updated_in_place(trial: Trial, call: Call) -> Call:
    """With data in each array whose many cells are read and then replaced, as y is in y = a * x + y."""
    survey, changed = trial.survey, call
    for name in _accumulators(trial):
        array, given = call.arrays[name], survey.array_settings[name]
        cells = int(trial.run.arrays[name].written.sum())
        is_own = given.role is None and given.fill is None and name not in survey.usage.atomic
        is_own = is_own and not survey.usage.is_counted_in(name)
        if is_own and cells > call.geometry.blocks and trial.run.finished:
            changed = changed.with_argument(name, role="input", value=None, contents=None, start_source=None)
            changed = replace(changed, data_name=name) if array.size > changed.n else changed
    return changed


def _open_floats(trial: Trial) -> list[str]:
    return [
        each.name
        for each in trial.call.arguments
        if each.source == "assumed" and each.name in trial.survey.usage.scalars - {*trial.survey.sizes}
        if each.name not in trial.survey.settings and number_type(each.parameter.dtype).is_float
    ]


def _variations(trial: Trial, asked: Asked) -> Iterator[tuple[Call, list[Problem]]]:
    """Signed, distinct data tells the problems apart. Only a histogram needs other data."""
    call, use = trial.call, trial.survey.usage
    compares = any(use.operations[each] for each in ("max", "min", "compare", "test"))
    counting = [problem for problem in problems().values() if problem.answer == "bins"]
    digits = replace(call, data=Pattern("digits"))
    if asked.problem in counting or (call.data_name in use.indices and not asked.problem):
        yield digits, counting
        yield replace(call, data=Pattern("ties")), counting  # it may have fewer than ten bins
    if asked.problem in counting or (counts_its_data(trial) and not asked.problem):
        return
    # Among many results, one may be the right index by chance.
    rest = [
        p
        for p in problems().values()
        if p not in counting and (compares or asked.problem or not p.gives_index)
    ]
    waiting, floats = _accumulators(trial), _open_floats(trial)
    starts = [tuple(_neutral_start(trial, name) for name in waiting)]
    starts += [(start,) * len(waiting) for start in (-math.inf, math.inf) if compares]
    values = [tuple(call.scalars[name] for name in floats)]
    values += list(product((1.0, EPSILON, 0.0), repeat=len(floats))) if len(floats) <= 2 else []
    for start, value in product(dict.fromkeys(starts), dict.fromkeys(values)):
        varied = replace(call, data=Pattern("distinct"))
        for name, each in zip((*waiting, *floats), (*start, *value), strict=True):
            varied = varied.with_argument(name, value=each, contents=None)
        yield varied, rest
        if (in_place := _updated_in_place(trial, varied)) is not varied and start == starts[0]:
            yield in_place, rest
    if use.operations["test"] and call.data_name not in use.indices and not asked.problem:
        yield digits, counting


def _takes_any_tie(trial: Trial, call: Call, claim: Claim, runner: Runner) -> bool:
    if not (claim.problem and claim.problem.gives_index):
        return False
    attempts = (observe(trial, call, runner, Pattern(name)).attempt(claim) for name in ("ties", "digits"))
    return not all(attempt and attempt.correct for attempt in attempts)


def _presumptions(
    trial: Trial, seen: Observed, runner: Runner
) -> Iterator[tuple[Problem, Literal["name", "arithmetic"]]]:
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


def _needs_nothing_else(trial: Trial, claim: Claim, seen: Observed) -> bool:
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


def _unknown(trial: Trial, found: Recognition) -> Purpose:
    call = _updated_in_place(trial, trial.call)
    for name, value in zip(_open_floats(trial), _UNLIKE_ANY_CONSTANT, strict=False):
        call = (
            call
            if name in (each.name for each in call.named("epsilon"))
            else call.with_argument(name, value=value)
        )
    return _purpose(trial, call, found, "")


def _purpose(trial: Trial, call: Call, found: Recognition, basis: str) -> Purpose:
    """The trial's call with the roles and scalars of `call`, and with all that the claims need."""
    claims, use = (found.claim, *found.others), trial.survey.usage
    results = {cells.buffer: cells for claim in claims for cells in claim.answer.places}
    gathering = _accumulators(trial)
    for name, array in trial.call.arrays.items():
        role, footprint = call.arrays[name].role, trial.run.arrays[array.same_as or name]
        shape = next(
            (claim.shapes[name] for claim in claims if name in claim.shapes), call.arrays[name].shape
        )
        is_open = array.source == "assumed" and name not in trial.bounded
        if math.prod(shape) != array.size and role != "input":
            # A problem says how many values its answer has, so a store past them is an overrun. But a kernel
            # may work in the room behind them, and an exclusive scan may put its total there.
            spare = (
                found.claim.problem
                and found.claim.problem.name == "exclusive-scan"
                and array.size == call.n + 1
            )
            is_open = is_open and not (spare or footprint.read[math.prod(shape) :].any())
        if is_open and name in results and math.prod(shape) < results[name].end:
            shape = (math.ceil(results[name].end / math.prod(shape[1:])), *shape[1:])
        keeps_sides = call.kernel.arrays_carry_shape and len(shape) != array.parameter.ndim
        if keeps_sides and array.parameter.ndim == 1:
            shape, keeps_sides = (
                (array.shape if math.prod(shape) == array.size else (math.prod(shape),)),
                False,
            )
        if not keeps_sides and (is_open or math.prod(shape) == array.size):
            call = call.with_argument(name, shape=shape)
        if role == "input":
            continue
        given_role = trial.survey.array_settings[name].role
        idle = not footprint.written.any() and not array.parameter.const
        role = given_role or ("output" if name in results or idle else "scratch")
        call = call.with_argument(name, role=role, value=array.value, contents=array.contents)
        has_gaps = (
            name in results
            and results[name].count > 1
            and not np.pad(footprint.written, (0, results[name].end))[results[name].indices].all()
        )
        if not (footprint.needs_start or name in gathering or has_gaps) and array.start_source != "given":
            call = call.with_argument(name, start_source=None)
        elif array.start_source is None:
            own = (
                next((each.problem for each in claims if each.answer.buffer == name), None)
                or found.claim.problem
            )
            start = own.start if own and use.holds[name] else _neutral_start(trial, name)
            call = call.with_argument(name, value=start, start_source="assumed")
    data_name = found.claim.inputs[0] if found.claim.inputs and not trial.proposal.data else call.data_name
    options = trial.survey.options
    call = replace(
        call,
        data=trial.call.data,
        data_name=data_name,
        claim=found.claim,
        others=found.others,
        written=trial.written,
        reference=options.reference,
        expect=options.expect,
        audits_lost_work=options.op != "none",
    )
    return Purpose(call, found, basis)  # type: ignore[arg-type]

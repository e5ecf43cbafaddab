"""Gives a trial's call what its claims need: the roles, shapes and starting values of its arrays."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...core.problems.reference import Number
from ..call.call import Call
from ..recognition.recognise import Recognition
from .trial import Trial

Basis = Literal["asked", "run", "name", "arithmetic", ""]


@dataclass(frozen=True, eq=False)
class Purpose:
    call: Call
    """With its claims, and the shapes and starting values that go with them."""
    recognition: Recognition
    basis: Basis = ""
    """Why the kernel is held to its claim's problem."""
    any_tie: bool = False
    """It gives an index, but not the first of equal values; and nobody said that it should."""


def with_claims(trial: Trial, call: Call, found: Recognition, basis: Basis) -> Purpose:
    """The trial's call with the roles and scalars of `call`, and with all that the claims need."""
    claims, use = (found.claim, *found.others), trial.survey.usage
    results = {cells.buffer: cells for claim in claims for cells in claim.answer.places}
    gathering = accumulators(trial)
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
            start = own.start if own and use.holds[name] else neutral_start(trial, name)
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
    return Purpose(call, found, basis)


def accumulators(trial: Trial) -> list[str]:
    """The arrays that gather input values on top of what they held."""
    use, arrays = trial.survey.usage, trial.run.arrays
    outputs = (each for each in trial.call.arrays.values() if each.role != "input" and not each.same_as)
    return [
        e.name
        for e in outputs
        if (arrays[e.name].needs_start or not trial.run.finished) and use.holds[e.name]
    ]


def neutral_start(trial: Trial, name: str) -> Number:
    operations = trial.survey.usage.atomic.get(name, set()) & {"add", "max", "min"}
    return -math.inf if operations == {"max"} else math.inf if operations == {"min"} else 0

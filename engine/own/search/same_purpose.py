"""Holds another trial of a kernel to the same problem, in the same way, as an earlier one."""

from dataclasses import replace
from functools import partial

from ..call.call import Call
from ..recognition.candidates import Asked, Candidates
from ..recognition.claim import Claim
from ..recognition.observed import Observed
from ..recognition.recognise import Recognition, unknown
from .claimed_call import Purpose, with_claims
from .observe import observed
from .purpose import asked_of, purpose_of
from .runner import Runner
from .trial import Trial


def like(trial: Trial, earlier: Purpose, runner: Runner) -> Purpose:
    """The purpose of `trial`, which differs from the earlier one in its sizes, block or compiled code."""
    if earlier.call.reference or earlier.call.expect:
        return purpose_of(trial, runner)
    call, claim = _with_values_of(earlier.call, trial), earlier.recognition.claim
    layout, asked = observed(trial, call, trial.run), replace(asked_of(trial), problem=claim.problem)
    claims = []
    if claim.problem and claim.answer.buffer in layout.arrays:
        same_epsilon = replace(asked, epsilons=(claim.framing.epsilon,))
        claims = list(Candidates(layout, claim.answer.buffer, same_epsilon, forced=True).of(claim.problem))
    if not claims:
        return with_claims(trial, call, unknown(layout, asked), "")
    nearest = min(claims, key=partial(_differences, claim, earlier.call.geometry.blocks))
    others = tuple(
        _same_result(other, layout, asked)
        for other in earlier.recognition.others
        if other.answer.buffer in layout.arrays
    )
    found = Recognition(replace(nearest, is_variant=claim.is_variant), others, earlier.recognition.matched)
    return replace(with_claims(trial, call, found, earlier.basis), any_tie=earlier.any_tie)


def _with_values_of(earlier: Call, trial: Trial) -> Call:
    """The trial's call, with the earlier call's inputs, and with its scalars that are no sizes."""
    call = replace(trial.call, data_name=earlier.data_name)
    for each in earlier.arguments:
        if each.is_array and each.role == "input":
            call = call.with_argument(each.name, role="input")
        elif not each.is_array and each.name not in trial.survey.sizes:
            call = call.with_argument(each.name, role=each.role, value=each.value)
    return call


def _differences(earlier: Claim, earlier_blocks: int, claim: Claim) -> tuple[bool, ...]:
    """The ways in which two claims of one problem differ, the weightiest first."""
    return (
        claim.framing.per != earlier.framing.per,
        claim.inputs != earlier.inputs,
        claim.framing.optional != earlier.framing.optional,
        claim.answer.places[0].start != earlier.answer.places[0].start,
        claim.answer.kind != earlier.answer.kind and earlier_blocks > 1,  # one block leaves one value
        claim.framing.width != earlier.framing.width,
    )


def _same_result(earlier: Claim, layout: Observed, asked: Asked) -> Claim:
    """A further result beside the answer, at the new sizes."""
    array = earlier.answer.buffer
    if earlier.answer.count == 1 and earlier.answer.places[0].start:
        return earlier
    if earlier.problem:
        for claim in Candidates(layout, array, replace(asked, problem=None, per=None)).of(earlier.problem):
            if claim.framing.per == earlier.framing.per:
                return claim
    return unknown(replace(layout, results=(array,)), asked).claim

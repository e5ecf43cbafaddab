"""What a trial's kernel should compute: what the user asks for, else what it does compute, else what its
name or its plain arithmetic says."""

from dataclasses import replace

from ...core.data.patterns import Pattern
from ...core.problems import problems
from ...core.problems.framing import EPSILON
from ..call.call import Call
from ..recognition.candidates import Asked
from ..recognition.claim import Claim
from ..recognition.kernel_names import is_misnamed
from ..recognition.observed import Observed
from ..recognition.recognise import Recognition, confirming_data, held_to, recognise, unknown
from .claimed_call import Purpose, with_claims
from .expected import placed
from .observe import observe, observed
from .presumptions import needs_nothing_else, presumptions
from .runner import Runner
from .trial import Trial
from .trial_values import for_describing, variations


def purpose_of(trial: Trial, runner: Runner, presume: bool = False) -> Purpose:
    """With `presume`, a kernel that solves nothing is held to what its name or its arithmetic says."""
    options, call = trial.survey.options, trial.call
    if options.reference or options.expect:
        return with_claims(trial, *placed(trial, runner), "asked")
    asked = asked_of(trial)
    layout = observed(trial, call, trial.run)
    if options.op == "none" or not call.inputs:
        return for_describing(trial, unknown(layout, asked))
    first: tuple[Call, Observed, Recognition] | None = None
    for varied, among in variations(trial, asked) if trial.run.finished else ():
        seen = observe(trial, varied, runner)

        def again(seed: int, varied: Call = varied) -> Observed:
            return observe(trial, varied, runner, confirming_data(seed))

        found = recognise(seen, again, asked, among, is_test_data=True)
        if found.matched and not (presume and is_misnamed(call.kernel.name, found)):
            any_tie = not asked.problem and _takes_any_tie(trial, varied, found.claim, runner)
            return replace(
                with_claims(trial, varied, found, "asked" if asked.problem else "run"), any_tie=any_tie
            )
        if first is None or first[0].data != Pattern("distinct") == varied.data:
            first = varied, seen, found
    call, seen, found = first or (call, layout, unknown(layout, asked))
    if asked.problem and (held := held_to(asked.problem, seen, asked)):
        return with_claims(trial, call, held, "asked")
    for problem, basis in presumptions(trial, seen, runner) if presume else ():
        judged = observe(trial, call, runner, Pattern("digits")) if problem.answer == "bins" else seen
        held = held_to(problem, judged, asked, forced=False)
        if held and needs_nothing_else(trial, held.claim, seen):
            return with_claims(trial, call, held, basis)
    return with_claims(trial, call, found, "run") if found.matched else for_describing(trial, found)


def asked_of(trial: Trial) -> Asked:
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


def _takes_any_tie(trial: Trial, call: Call, claim: Claim, runner: Runner) -> bool:
    if not (claim.problem and claim.problem.gives_index):
        return False
    attempts = (observe(trial, call, runner, Pattern(name)).attempt(claim) for name in ("ties", "digits"))
    return not all(attempt and attempt.correct for attempt in attempts)

"""Compares what a run left with each problem's reference."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.data.patterns import Pattern
from ...core.number_types import number_type
from ...core.plan import Answer
from ...core.problems import problems
from ...core.problems.problem import Problem
from ...core.trace.answer import Cells
from .candidates import Asked, Candidates
from .claim import Claim
from .observed import Attempt, Observed

Again = Callable[[int], Observed | None]
"""Runs the kernel on distinct values made from this seed. None if it cannot."""
_FEW = 32


@dataclass(frozen=True, eq=False)
class Recognition:
    claim: Claim
    others: tuple[Claim, ...] = ()
    """One for each further result."""
    matched: bool = False
    """Whether the run bore the claim out. If not, a claim's problem is only what the kernel is held to."""
    nearest: Attempt | None = None
    rivals: tuple[str, ...] = ()
    """The titles of all problems that fit as well, where other data could not tell them apart."""


def confirming_data(seed: int, index: int = 0) -> Pattern:
    """For the input with this index, when a match is tried again.

    The first such run is mirrored, so that the largest magnitude does not pass for the largest value.
    """
    return Pattern("distinct", 10 * seed + index, mirrored=seed == 1)


def recognise(
    observed: Observed,
    again: Again,
    asked: Asked,
    among: Sequence[Problem] | None = None,
    is_test_data: bool = False,
) -> Recognition:
    """The problem that the run solved, if there is one. `among` limits the problems that are tried.

    Test data has round totals, such as a mean of 3, which a kernel may leave for another reason. So a single
    value that matches on test data is always confirmed.
    """
    tried = list(_attempts(observed, asked, among or list(problems().values())))
    matches = [each.claim for each in tried if each.correct]
    if not any(_can_be_answer(each, matches, observed, asked) for each in matches) and not asked.problem:
        variants = [variant for problem in among or problems().values() for variant in problem.variants]
        found = (each.claim for each in _attempts(observed, asked, variants) if each.correct)
        matches += [replace(claim, is_variant=True) for claim in found]
    unsure = False
    for seed in (1, 2):
        is_round = is_test_data and seed == 1 and any(c.values == 1 and not _is_count(c) for c in matches)
        if not (is_round or _could_be_chance(matches, observed, seed)):
            break
        if unsure := (other := again(seed)) is None:
            break
        matches = [c for c in matches if _is_count(c) or ((a := other.attempt(c)) and a.correct)]
    answers = [each for each in matches if _can_be_answer(each, matches, observed, asked)]
    if not answers:
        near = [
            each for each in tried if not each.correct and _takes_all(each.claim, observed) and each.is_near
        ]
        nearest = min(near, key=lambda each: 0 if each.is_shuffled else each.errors.mean(), default=None)
        return replace(unknown(observed, asked), nearest=nearest)
    # Of several results, the one that pins down most names the kernel: a variance, and not its mean.
    several = len({each.answer.places for each in answers}) > 1
    best = max(answers, key=lambda c: (c.values, _is_count(c), _rank(c) if several else -_rank(c)))
    best = next(
        each for each in answers if (each.problem, each.answer.buffer) == (best.problem, best.answer.buffer)
    )
    titles = tuple(dict.fromkeys(c.problem.title for c in answers if c.problem and c.answer == best.answer))
    rivals = titles if (unsure or len(titles) > 1) and not _is_count(best) else ()
    return Recognition(best, _others(best, matches, observed, asked), True, rivals=rivals)


def held_to(problem: Problem, observed: Observed, asked: Asked, forced: bool = True) -> Recognition | None:
    """The claim that suits a kernel best if it is meant to solve this problem, although it does not.

    Unless that is `forced`, it is None where the kernel's arrays do not fit the problem.
    """

    def merit(name: str) -> tuple[bool, int]:
        whole = not number_type(observed.arrays[name].dtype).is_float
        return problem.gives_index and whole, 0 if problem.answer == "one" else observed.cells(name).count

    name = max(observed.arrays if problem.answer == "each" else observed.results, key=merit)
    candidates = Candidates(observed, name, asked, forced)
    claims = [each for each in candidates.of(problem) if each.framing.per != "run"]
    if not forced:
        claims = [c for c in claims if _takes_all(c, observed) and observed.attempt(c)]
        # Of a table, several results that are not one per row or column may be of any parts of it.
        is_plain = candidates.is_few and (observed.data.ndim == 1 or observed.cells(name).count == 1)
        claims = [c for c in claims if c.answer.kind == "vector" or is_plain]
    if not claims:
        return None

    def distance(claim: Claim) -> float:
        """A single wrong number is no nearer to one reading than to another."""
        attempt = observed.attempt(claim) if len(claims) > 1 and claim.values > 1 else None
        return float(attempt.errors.mean()) if attempt else 1

    claim = min(claims, key=distance)
    claim = claim if distance(claim) < distance(claims[0]) / 2 else claims[0]  # the likeliest, unless far off
    beside = replace(asked, problem=None)
    tried = _attempts(observed, beside, list(problems().values())) if len(observed.results) > 1 else ()
    return Recognition(claim, _others(claim, [a.claim for a in tried if a.correct], observed, asked))


def unknown(observed: Observed, asked: Asked) -> Recognition:
    first, *others = (_unmatched(observed.cells(name)) for name in observed.results)
    if asked.result in ("first", "inplace"):
        first = Claim(Answer.at(first.answer.buffer))
    return Recognition(first, tuple(others))


def hands_over_totals(others: Iterable[Claim]) -> bool:
    return any(claim.problem and claim.problem.operator == "add" for claim in others)


def _attempts(observed: Observed, asked: Asked, among: Sequence[Problem]) -> Iterator[Attempt]:
    for name in (each for each in observed.arrays if observed.inputs and observed.written[each].any()):
        candidates = Candidates(observed, name, asked)
        for problem in among:
            if name in observed.results or problem.answer in ("each", "table"):  # working space, at the end
                yield from filter(None, map(observed.attempt, candidates.of(problem)))


def _unmatched(cells: Cells) -> Claim:
    return Claim(Answer((cells,), "vector" if cells.count > 1 else "value"))


def _rank(claim: Claim) -> int:
    return claim.problem.rank if claim.problem else 0


def _is_count(claim: Claim) -> bool:
    return bool(claim.problem and claim.problem.answer == "bins")


def _takes_all(claim: Claim, observed: Observed) -> bool:
    return len(claim.inputs) == len(observed.inputs)


def _can_be_answer(claim: Claim, matches: list[Claim], observed: Observed, asked: Asked) -> bool:
    """Whether it can be the answer, and not just a result beside it."""
    if not asked.problem:
        return _takes_all(claim, observed)
    # A scan of each run on its own is no scan, unless it hands over the totals for a next pass.
    whole = claim.framing.per != "run" or hands_over_totals(_others(claim, matches, observed, asked))
    return claim.problem is asked.problem and whole


def _could_be_chance(matches: list[Claim], observed: Observed, seed: int) -> bool:
    """A faulty kernel easily leaves a zero, an index, one whole number, or the last of some rising values."""
    claims = [(each, each.problem) for each in matches if each.problem and not _is_count(each)]
    picked = [claim for claim, problem in claims if problem.picks or problem.gives_index]
    if any(seed == 1 or claim.values < 4 for claim in picked):
        return True
    if seed > 1 or not claims:
        return False
    several = len({(problem.title, claim.answer) for claim, problem in claims}) > len(
        {c.answer for c, _ in claims}
    )
    alike = any((values == values.flat[0]).all() for values in observed.inputs.values())
    left = [observed.read(claim.answer.places[0]) for claim, _ in claims]
    telling = all(values.any() and (len(values) > 1 or number_type(values.dtype).is_float) for values in left)
    # One cell of several, or one result of a few inputs, may hold the right value for another reason.
    is_one_of_few = any(
        claim.values == 1
        and (observed.data.size < _FEW or claim.answer.count < observed.cells(claim.answer.buffer).count)
        for claim, _ in claims
    )
    return several or alike or is_one_of_few or not telling


def _others(best: Claim, matches: list[Claim], observed: Observed, asked: Asked) -> tuple[Claim, ...]:
    others = []
    for name in () if asked.result else observed.results:
        cells, own = observed.cells(name), [each for each in matches if each.answer.buffer == name]
        singles = [Answer((Cells(name, 1, index),)) for index in cells.indices[:5].tolist()]
        is_record = 1 < len(singles) < 5 and name not in observed.loaded
        is_record = is_record and all(each.answer in singles for each in own) and bool(own)
        if is_record:
            fitting = (next((c for c in own if c.answer == each), Claim(each)) for each in singles)
            others += [each for each in fitting if each.answer != best.answer]
        elif name != best.answer.buffer:
            others.append(own[0] if own else Claim(Answer((cells,), "vector")))
    return tuple(others)

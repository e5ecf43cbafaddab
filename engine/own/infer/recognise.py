"""Tells what a kernel computes by comparing what it left with each problem's reference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.data.patterns import Pattern
from ...core.number_types import number_type
from ...core.plan import Answer
from ...core.problems import Problem, problems
from ...core.trace.answer import Cells
from ..planning.setup import Claim, Setup
from .attempts import Attempt, Outcome
from .plain_operation import COMPARES, plain_operation
from .results import Results
from .trial_runs import Trials

_FEW_VALUES = 4


@dataclass(frozen=True, eq=False)
class Recognition:
    claim: Claim
    others: tuple[Claim, ...] = ()
    """For each further result; with no problem where none fits it."""
    matched: bool = False
    nearest: Attempt | None = None
    any_tie: bool = False
    """It gives an index, but not the first of equal values; and nobody said that it should."""


def hands_over_totals(others: Iterable[Claim]) -> bool:
    return any(claim.problem and claim.problem.operator == "add" for claim in others)


class Recogniser:
    def __init__(self, results: Results, trials: Trials) -> None:
        self.results, self.trials, self.setup = results, trials, results.setup
        self.options, self.use = results.survey.options, results.survey.usage
        self.asked = problems().get(self.options.op or "")
        self.plain = plain_operation(self.use, results.inputs)

    def recognise(self) -> Recognition:
        results = self.results
        if self.options.op == "none":
            return self._unknown(None)
        # Only the answer tells which of a 2-D input's sizes a parameter stands for.
        settled = len(self.setup.shape) == 1 or len(results.survey.readings) == 1
        if self.asked and settled and self._is_alone() and len(claims := self._asked_claims()) == 1:
            return Recognition(claims[0], matched=len(self.setup.shape) == 1)
        tried: list[Attempt] = []
        for setup, candidates in self._trials() if results.trial.finished else ():
            outcome = self._outcome(setup)
            attempts = [a for name in results.candidates for a in self._attempts(name, outcome, candidates)]
            tried += attempts
            matches = [a.claim for a in attempts if a.comparison.correct and self._is_result(a.claim)]
            best = self._best(
                c for c in matches if self.asked in (None, c.problem) and self._stands(c, matches)
            )
            if best and self._is_no_chance(best, setup):
                return Recognition(
                    best, self._others(best, matches), True, any_tie=self._takes_any_tie(best, setup)
                )
        matches = [a.claim for a in tried if a.comparison.correct]
        if self.asked:
            claim = self._asked_claims()[0]
            return Recognition(claim, self._others(claim, matches))
        if problem := self._plainly(tried):
            claim = next(results.claims(results.arrays[0], problem, asked=True))
            return Recognition(claim, self._others(claim, matches))
        near = [attempt for attempt in tried if attempt.is_near and self._is_likely(attempt.claim)]
        return self._unknown(min(near, key=lambda attempt: attempt.distance, default=None))

    def _trials(self) -> Iterator[tuple[Setup, list[Problem]]]:
        """Signed, distinct data tells the problems apart. Only a histogram needs other data."""
        setup, every, arrays = self.setup, list(problems().values()), self.results.trial.arrays
        counting = [problem for problem in every if problem.answer == "bins"]
        if self.asked in counting:
            yield setup, every
            return
        if not self.asked:  # first, since its empty bins would pass for a min or an index
            on_digits = isinstance(setup.data, Pattern) and setup.data.name == "digits"
            yield setup if on_digits else replace(setup, data=Pattern("digits")), counting
        waiting = [name for name in setup.sizes if arrays[name].needs_start and self.use.holds[name]]
        compares = any(self.use.operations[each] for each in ("max", "min", "compare"))
        # Among many results, one may be the right index by chance.
        rest = [p for p in every if p not in counting and (compares or self.asked or not p.gives_index)]
        for start in (0, -np.inf, np.inf) if set(waiting) - set(setup.starts) and compares else (0,):
            starts = {**dict.fromkeys(waiting, start), **setup.starts}
            yield replace(setup, data=Pattern("distinct"), starts=starts), rest

    def _is_no_chance(self, claim: Claim, setup: Setup) -> bool:
        """One whole number can agree by chance, so it has to agree on other data too."""
        dtype = setup.arrays[claim.answer.buffer].parameter.dtype
        if (
            self.asked
            or claim.answer.kind == "vector"
            or number_type(dtype).is_float
            or not isinstance(setup.data, Pattern)
        ):
            return True
        again = self._outcome(replace(setup, data=replace(setup.data, seed=1))).attempt(claim, dtype)
        return bool(again and again.comparison.correct)

    def _takes_any_tie(self, claim: Claim, setup: Setup) -> bool:
        if self.asked or not (claim.problem and claim.problem.gives_index):
            return False
        dtype, tied = setup.arrays[claim.answer.buffer].parameter.dtype, (Pattern("ties"), Pattern("digits"))
        attempts = (self._outcome(replace(setup, data=data)).attempt(claim, dtype) for data in tied)
        return not all(attempt and attempt.comparison.correct for attempt in attempts)

    def _outcome(self, setup: Setup) -> Outcome:
        trial = self.results.trial if setup is self.setup else self.trials.run(setup)
        return Outcome.of(setup, {name: array.values for name, array in trial.arrays.items()})

    def _attempts(self, name: str, outcome: Outcome, candidates: list[Problem]) -> Iterator[Attempt]:
        dtype, cells = self.setup.arrays[name].parameter.dtype, self.results.cells(name)
        for problem in candidates:
            claims = list(self.results.claims(name, problem, asked=problem is self.asked))
            if self._is_record(name) and problem.answer == "one":
                each = (Answer((Cells(name, 1, index),)) for index in cells.indices[1:].tolist())
                claims += [replace(c, answer=answer) for answer in each for c in claims[:1]]
            yield from filter(None, (outcome.attempt(claim, dtype) for claim in claims))

    def _is_likely(self, claim: Claim) -> bool:
        """Whether a kernel that writes as this one does could have been meant so."""
        if len(claim.inputs) < len(self.results.inputs):
            return False
        if claim.problem and claim.problem.per_row and len(self.setup.shape) > 1:
            return claim.framing.per == "row"
        name = claim.answer.buffer
        return claim.answer.kind == "vector" or (self.results.is_few(name) and bool(self.use.holds[name]))

    def _is_result(self, claim: Claim) -> bool:
        """Working space may hold the answer on its way. Only a value for each input makes it a result."""
        each = claim.problem is not None and claim.problem.answer == "each"
        return each or claim.answer.buffer in self.results.arrays

    def _is_record(self, name: str) -> bool:
        """A few different results in one array, such as a mean and a variance."""
        fixed = self.use.indexed_by[name] == {"nothing"} and name not in self.use.read
        return fixed and 1 < self.results.cells(name).count <= _FEW_VALUES and not self.options.result

    def _asked_claims(self) -> list[Claim]:
        assert self.asked is not None
        problem, results = self.asked, self.results

        def merit(name: str) -> tuple[bool, int]:
            whole = (
                not number_type(self.setup.arrays[name].parameter.dtype).is_float and not self.use.holds[name]
            )
            return problem.gives_index and whole, results.cells(name).count * (problem.answer != "one")

        return list(
            results.claims(
                max(results.candidates if problem.answer == "each" else results.arrays, key=merit),
                problem,
                asked=True,
            )
        )

    def _is_alone(self) -> bool:
        return len(self.results.candidates) == 1 and not self._is_record(self.results.arrays[0])

    def _stands(self, claim: Claim, matches: list[Claim]) -> bool:
        """Whether it can be the answer, and not just a result beside it."""
        if len(claim.inputs) < len(self.results.inputs):
            return False
        # A scan of each run on its own is no scan, unless it hands over the totals for a next pass.
        return claim.framing.per != "run" or not self.asked or hands_over_totals(self._others(claim, matches))

    def _best(self, claims: Iterable[Claim]) -> Claim | None:
        def pins(claim: Claim) -> tuple[int, bool, int]:
            assert claim.problem is not None
            values = claim.answer.count if claim.answer.kind == "vector" else 1
            alone = self._is_alone()
            return (
                values,
                alone and claim.problem.name == self.plain,
                -claim.problem.rank if alone else claim.problem.rank,
            )

        return max(claims, key=pins, default=None)

    def _others(self, best: Claim, matches: list[Claim]) -> tuple[Claim, ...]:
        results, others = self.results, []
        for name in () if self.options.result else results.arrays:
            cells = results.cells(name)
            if self._is_record(name) and (name != best.answer.buffer or best.answer.count == 1):
                answers = [Answer((Cells(name, 1, index),)) for index in cells.indices.tolist()]
                fitting = [
                    next((c for c in matches if c.answer == each), Claim(each))
                    for each in answers
                    if each != best.answer
                ]
            else:
                own = next((c for c in matches if c.answer.buffer == name), Claim(Answer((cells,), "vector")))
                fitting = [own] if name != best.answer.buffer else []
            others += fitting
        return tuple(others)

    def _plainly(self, tried: list[Attempt]) -> Problem | None:
        """A kernel that only adds or compares, into few values, is held to that even if it is wrong."""
        name = self.results.arrays[0]
        if (
            not self.plain
            or len(self.results.arrays) > 1
            or not self.results.is_few(name)
            or self.options.per
        ):
            return None
        if self.plain != COMPARES:
            return problems()[self.plain]
        # Even a faulty max comes out nearer to the largest value, and a faulty min to the smallest.
        picking = [
            a for a in tried if a.claim.problem and a.claim.problem.picks and np.isfinite(a.comparison.error)
        ]
        return min(picking, key=lambda a: a.comparison.error).claim.problem if picking else None

    def _unknown(self, nearest: Attempt | None) -> Recognition:
        claims = [
            Claim(Answer((cells,), "vector" if cells.count > 1 else "value"))
            for cells in map(self.results.cells, self.results.arrays)
        ]
        first = (
            Claim(Answer.at(claims[0].answer.buffer))
            if self.options.result in ("first", "inplace")
            else claims[0]
        )
        return Recognition(first, tuple(claims[1:]), nearest=nearest)

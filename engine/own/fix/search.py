"""Tries the likeliest edit first, and goes on from each that helps until the kernel is clean."""

import heapq
import time
from collections.abc import Callable
from itertools import count

from .candidate import Candidate, FixStep
from .trial import FixOutcome, Stage, Trials

MOST_CANDIDATES = 80
FURTHER_CANDIDATES = 10
"""How many more candidates are tried after one that fails only for a larger launch than the user's."""
MOST_STEPS = 5
SECONDS_FACTOR = 15
"""All runs of a search together may take this many times the processor time of one check."""

Found = tuple[Candidate, FixOutcome]


class FixSearch:
    def __init__(self, trials: Trials, goal: Stage, progress: Callable[..., None]) -> None:
        self.trials, self.goal, self.progress = trials, goal, progress
        self.tried = 0
        self.nearest: Found | None = None
        """The first candidate that passed at the user's launch, but failed a later test."""
        self.stopped = False
        """Whether a limit stopped the search while candidates were left."""
        self._nearest_is_enough = False
        """Whether `nearest` is offered if no candidate is found that suits larger launches too."""
        self._most = MOST_CANDIDATES
        self._deadline = time.thread_time() + SECONDS_FACTOR * trials.seconds
        self._waiting: list[tuple[float, int, Candidate, FixOutcome]] = []
        self._order = count()
        self._seen: set[tuple[str, str]] = set()

    def run(self, start: Candidate, outcome: FixOutcome) -> Found | None:
        self._seen.add(start.key)
        self._expand(start, outcome)
        while self._waiting:
            if self.tried >= self._most or time.thread_time() > self._deadline:
                self.stopped = True
                break
            _, _, candidate, earlier = heapq.heappop(self._waiting)
            if not (now := self._try(candidate)):
                continue
            if now.passed >= self.goal:
                return self._shortest(candidate, now)
            faulty = bool(now.report.findings)
            if now.passed and not faulty:  # it ran out of time, and so would any other
                self.nearest = candidate, now
                return None
            if now.passed:
                self._note(candidate, now)
            if faulty and len(candidate.steps) < MOST_STEPS and now.improves_on(earlier, candidate.steps[-1]):
                self._expand(candidate, now)
        if self.nearest and self._nearest_is_enough:
            self.nearest = self.nearest[0], self.trials.scheduled(*self.nearest)
        return self.nearest if self.nearest and self.nearest[1].passed >= self.goal else None

    def _note(self, candidate: Candidate, outcome: FixOutcome) -> None:
        if not self._nearest_is_enough and self.trials.is_beyond_the_launch(outcome):
            self.nearest, self._nearest_is_enough = (candidate, outcome), True
            self._most = min(self._most, self.tried + FURTHER_CANDIDATES)
        self.nearest = self.nearest or (candidate, outcome)

    def _try(self, candidate: Candidate) -> FixOutcome | None:
        self.progress(min(self.tried / MOST_CANDIDATES, 1), f"Trying fix {self.tried + 1}")
        self.tried += 1
        return self.trials.outcome(candidate, self.goal)

    def _expand(self, candidate: Candidate, outcome: FixOutcome) -> None:
        # If a fault remains after a guess, the guess was probably wrong, so going on from it costs more.
        spent = sum(step.edit.cost / 2 + step.edit.guess for step in candidate.steps)
        for edit, kind in self.trials.edits(candidate, outcome):
            child = candidate.then(FixStep(edit, kind, outcome.seen_at))
            if child.key not in self._seen:
                self._seen.add(child.key)
                priority = spent + edit.cost + outcome.distance
                heapq.heappush(self._waiting, (priority, next(self._order), child, outcome))

    def _shortest(self, candidate: Candidate, outcome: FixOutcome) -> Found:
        """Drops the earlier edits that a later one has made unnecessary."""
        for shorter in candidate.shorter():
            if (other := self._try(shorter)) and other.passed >= self.goal:
                return self._shortest(shorter, other)
        return candidate, outcome

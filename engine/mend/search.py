"""Tries the likeliest edit first, and goes on from each that helps until the kernel is clean."""

import heapq
import time
from collections.abc import Callable
from itertools import count

from .candidate import Candidate, Step
from .trial import Outcome, Stage, Trials

MOST_CANDIDATES = 80
MOST_STEPS = 5
SECONDS_FACTOR = 15
"""All its runs together may take this many times the processor time of one check."""


class Search:
    def __init__(self, trials: Trials, goal: Stage, progress: Callable[..., None]) -> None:
        self.trials, self.goal, self.progress = trials, goal, progress
        self.tried = 0
        self.nearest: tuple[Candidate, Outcome] | None = None
        """The first that held at the user's launch, and failed later."""
        self.stopped = False
        """By a limit, with candidates left."""
        self._deadline = time.thread_time() + SECONDS_FACTOR * trials.seconds
        self._waiting: list[tuple[float, int, Candidate, Outcome]] = []
        self._order = count()
        self._seen: set[tuple[str, str]] = set()

    def run(self, start: Candidate, outcome: Outcome) -> tuple[Candidate, Outcome] | None:
        self._seen.add(start.key)
        self._expand(start, outcome)
        while self._waiting:
            if self.tried >= MOST_CANDIDATES or time.thread_time() > self._deadline:
                self.stopped = True
                return None
            _, _, candidate, earlier = heapq.heappop(self._waiting)
            if not (outcome_now := self._try(candidate)):
                continue
            if outcome_now.passed >= self.goal:
                return self._shortest(candidate, outcome_now)
            faulty = outcome_now.report.verdict == "faulty"
            if outcome_now.passed and not (self.nearest and faulty):
                self.nearest = candidate, outcome_now
                if not faulty:  # it ran out of time, and so would any other
                    return None
            if (
                faulty
                and len(candidate.steps) < MOST_STEPS
                and outcome_now.improves_on(earlier, candidate.steps[-1])
            ):
                self._expand(candidate, outcome_now)
        return None

    def _try(self, candidate: Candidate) -> Outcome | None:
        self.progress(min(self.tried / MOST_CANDIDATES, 1), f"Trying fix {self.tried + 1}")
        self.tried += 1
        return self.trials.outcome(candidate, self.goal)

    def _expand(self, candidate: Candidate, outcome: Outcome) -> None:
        spent = sum(step.edit.cost for step in candidate.steps) / 2
        for edit, kind in self.trials.edits(candidate, outcome):
            child = candidate.then(Step(edit, kind, outcome.seen_at))
            if child.key not in self._seen:
                self._seen.add(child.key)
                priority = spent + edit.cost + outcome.distance
                heapq.heappush(self._waiting, (priority, next(self._order), child, outcome))

    def _shortest(self, candidate: Candidate, outcome: Outcome) -> tuple[Candidate, Outcome]:
        """A later edit may have made an earlier one needless."""
        for shorter in candidate.shorter():
            if (other := self._try(shorter)) and other.passed >= self.goal:
                return self._shortest(shorter, other)
        return candidate, outcome

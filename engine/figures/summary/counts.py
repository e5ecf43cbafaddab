"""What a block's steps cost, step by step and in total."""

from collections.abc import Callable
from dataclasses import dataclass

from ...analysis.story import Step, Story


@dataclass(frozen=True)
class Count:
    key: str
    """Its name in the JSON of a step."""
    name: str
    meaning: str
    of_step: Callable[[Step], int]
    worst: bool = False
    """The total is the largest of the steps, not their sum."""
    cost: bool = True
    """Whether less is better."""

    def total(self, story: Story) -> int:
        each = [self.of_step(step) for step in story.steps]
        return max(each, default=1) if self.worst else sum(each)


COUNTS = (
    Count(
        "active_threads",
        "Working threads",
        "Threads that move or compute a value. The others idle. The total counts a thread once a step.",
        lambda step: step.active_threads,
        cost=False,
    ),
    Count(
        "divergent_warps",
        "Divergent warps",
        "A warp is 32 threads that run together. It diverges when some work and the others must wait.",
        lambda step: step.divergent_warps,
    ),
    Count(
        "bank_conflict_ways",
        "Bank conflict ways",
        "Shared memory has 32 banks. A warp's requests to one bank take turns: 1 way means no conflict. "
        "The total is the worst step.",
        lambda step: step.bank_conflict_ways,
        worst=True,
    ),
    Count(
        "shared_replays",
        "Extra shared trips",
        "Trips to shared memory that had to be repeated because of bank conflicts. Each costs time.",
        lambda step: step.shared_replays,
    ),
    Count(
        "barriers",
        "Barriers",
        "Points at which every thread of the block waits for all the others, and so for their writes.",
        lambda step: step.barriers,
    ),
    Count(
        "sectors",
        "Global sectors",
        "Global memory is moved in sectors of 32 bytes. Neighbouring threads that read neighbouring "
        "cells need the fewest.",
        lambda step: step.sectors,
    ),
)

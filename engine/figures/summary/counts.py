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
        "Active threads",
        "Threads that move or compute a value. The others are idle. "
        "The total counts a thread once in each step.",
        lambda step: step.active_threads,
        cost=False,
    ),
    Count(
        "divergent_warps",
        "Divergent warps",
        "A warp is a group of 32 threads that run together. It diverges when only some of them are active.",
        lambda step: step.divergent_warps,
    ),
    Count(
        "bank_conflict_ways",
        "Bank conflict ways",
        "Shared memory is divided into 32 banks. Threads of a warp that want different cells of one bank "
        "take turns. This is the largest number of turns, so 1 means no conflict. "
        "The total is that of the worst step.",
        lambda step: step.bank_conflict_ways,
        worst=True,
    ),
    Count(
        "shared_replays",
        "Bank-conflict replays",
        "Accesses to shared memory that had to be repeated because of bank conflicts. Each one costs time.",
        lambda step: step.shared_replays,
    ),
    Count(
        "barriers",
        "Barriers",
        "Points at which every thread of the block waits for all the others, so that it sees their writes.",
        lambda step: step.barriers,
    ),
    Count(
        "sectors",
        "Global sectors",
        "A sector is a piece of 32 bytes, the least that global memory can move. Neighbouring threads that "
        "read neighbouring cells need the fewest.",
        lambda step: step.sectors,
    ),
)

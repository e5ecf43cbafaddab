"""From the limits of each launch to one time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...core.ptx.kernel import Kernel
from . import bounds
from .bounds import Bound, Limit
from .card import Card
from .counts import LaunchCounts
from .sample import Sample

_UNITS_OVERLAP, _WAITS_OVERLAP = 4.0, 1.8
"""The only two numbers that are fitted to kernels' times. See `_overlapping`."""


@dataclass(frozen=True)
class Estimate:
    card: Card
    microseconds: float
    bounds: tuple[Bound, ...]
    """Every limit, summed over the launches, with the longest first."""
    kernel: Kernel
    """The kernel that the first bound's line is in."""
    bytes_used: dict[str, float]
    """For each global array, the bytes that all warps read and write."""
    strays: bool
    waits: tuple[int, ...]
    """The lines of loops that wait for other threads, for a time that is not known."""

    @property
    def limit(self) -> Bound:
        return self.bounds[0]

    def bound(self, limit: Limit) -> Bound:
        return next(each for each in self.bounds if each.limit == limit)


def estimate_from(samples: Iterable[Sample], card: Card) -> Estimate:
    """`samples` has one for each launch of a plan, in order."""
    total, launches, used = 0.0, list[tuple[LaunchCounts, list[Bound]]](), dict[str, float]()
    for sample in samples:
        counts = LaunchCounts(sample, card, set(used))
        time, limits = _one_launch(counts, card.next_launch_us if launches else card.launch_us)
        total += time
        launches.append((counts, limits))
        for each in counts.traffic:
            if each.memory.space == "global":
                used[each.memory.name] = used.get(each.memory.name, 0) + each.total(each.wanted_bytes)
    summed = []
    for same in zip(*(limits for _, limits in launches), strict=True):
        longest = max(range(len(same)), key=lambda index: same[index].microseconds)
        bound = replace(same[longest], microseconds=float(sum(each.microseconds for each in same)))
        summed.append((bound, launches[longest][0].sample.launch.kernel))
    summed.sort(key=lambda pair: -pair[0].microseconds)
    return Estimate(
        card,
        float(total),
        tuple(bound for bound, _ in summed),
        summed[0][1],
        used,
        any(counts.sample.strays for counts, _ in launches),
        tuple(line for counts, _ in launches for line in counts.sample.waits),
    )


def _one_launch(counts: LaunchCounts, fixed_us: float) -> tuple[float, list[Bound]]:
    memory, waiting = bounds.bandwidth(counts), bounds.latency(counts)
    units = {unit: counts.busy_us(cycles.sum()) for unit, cycles in counts.unit_cycles.items()}
    banks = sum(counts.bank_us.values()) + units.pop("shuffle", 0)
    l2 = sum(traffic.l2_us for traffic in counts.traffic.values())
    busy = _overlapping([max(memory.microseconds, l2), banks, *units.values()], _UNITS_OVERLAP)
    running = _overlapping([busy, waiting.microseconds], _WAITS_OVERLAP)
    running, queued = max(running, bounds.block_starts_us(counts)), bounds.queued_us(counts)
    time = fixed_us + max(running, queued)
    if all(each.repeats.max() == 1 for each in counts.queues):
        # Atomics that end a block can only overlap the work of the blocks that come after it.
        time += min(running, queued) / counts.occupancy.waves
    others = (bounds.uncoalesced, bounds.bank_conflicts, bounds.atomics, bounds.instructions)
    return time, [memory, *(each(counts) for each in others), waiting, bounds.launch_cost(counts, fixed_us)]


def _overlapping(times: list[float], power: float) -> float:
    """Work that overlaps takes as long as its longest part, and somewhat more where the parts are close.

    With a power of 4, times of 10 and 10 give 11.9, while 10 and 5 give 10.2.
    """
    return float(sum(time**power for time in times) ** (1 / power))

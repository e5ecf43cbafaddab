"""Which distances between added cells are strides: those of a tree's levels, not of a plain loop."""

from itertools import pairwise

from .step_writes import Draft


def of_trees(drafts: list[Draft], distances: list[int | None]) -> list[int | None]:
    """Each step's distance if it is a stride, and otherwise None."""
    levels = [i for i, draft in enumerate(drafts) if draft.kind == "combine" and distances[i]]
    plain: set[int] = set()
    for first, then in pairwise(levels):
        near, far = sorted(distances[index] or 0 for index in (first, then))
        if (
            then == first + 1
            and _runs_on(drafts[first], drafts[then])
            and (far != 2 * near or first in plain)
        ):
            plain |= {first, then}
    for first, then in reversed(list(pairwise(levels))):  # a loop's first two turns look like 1, 2, 4
        if then in plain and then == first + 1 and _runs_on(drafts[first], drafts[then]):
            plain.add(first)
    if len({distances[index] for index in levels}) == 1 and all(_maps(drafts[index]) for index in levels):
        plain.update(levels)
    return [None if index in plain else distance for index, distance in enumerate(distances)]


def _runs_on(first: Draft, then: Draft) -> bool:
    """Whether the same threads go on with their own totals, and use nothing that another has just made."""
    if first.barriers or first.warp_barrier or len(first.writes) != len(then.writes):
        return False
    writers = {write.target: write.thread for write in first.writes}
    return all({writers[slot] for slot in w.sources if slot in writers} == {w.thread} for w in then.writes)


def _maps(draft: Draft) -> bool:
    """Whether neighbouring threads share operands and leave them as they are, as in a stencil."""
    sources = [slot for write in draft.writes for slot in set(write.sources) if slot >= 0]
    return len(set(sources)) < len(sources) and {write.target for write in draft.writes}.isdisjoint(sources)

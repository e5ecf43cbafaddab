"""`if (s[t + d] > s[t]) s[t] = s[t + d]` stores in some threads only. All that compare have made a choice."""

from collections import defaultdict
from typing import NamedTuple

from ..operations import CHOOSING, Operation
from .step_writes import UNCHANGED, Write
from .value_places import Places

_KEEP = frozenset[Operation](["keep"])


class Compared(NamedTuple):
    thread: int
    sides: dict[int, int]
    """The drawn ones: by slot, the event that read it."""


def decided(places: Places, writes: list[Write], comparisons: list[Compared]) -> list[Write]:
    """The writes, each made of all that was compared for it; and one for each cell that stays as it is."""
    if not all(write.operations <= CHOOSING for write in writes):
        return writes
    pairs: dict[int, list[dict[int, int]]] = defaultdict(list)
    own: dict[int, list[Write]] = defaultdict(list)
    for thread, sides in comparisons:
        pairs[thread].append(sides)
    for write in writes:
        own[write.thread].append(write)
    cells = {
        thread: next((p for p in sides if _are_cells(places, p)), None) for thread, sides in pairs.items()
    }
    for thread, pair in cells.items():
        if pair and (homes := [write.target for write in own[thread] if write.target in pair]):
            places.upwards = homes[0] == max(pair)
    for thread, pair in cells.items():
        own[thread] = (
            _in_tree(places, thread, pair, own[thread]) if pair else _of_many(pairs[thread], own[thread])
        )
    return [write for thread in sorted(own) for write in own[thread]]


def _are_cells(places: Places, pair: dict[int, int]) -> bool:
    return len(pair) == 2 and bool(places.distance(*pair)) and places.strip_of(min(pair)).role == "work"


def _in_tree(places: Places, thread: int, pair: dict[int, int], writes: list[Write]) -> list[Write]:
    home, away = sorted(pair, reverse=places.upwards)
    mine, theirs = (places.partners.get(slot, [slot]) for slot in (home, away))
    taken, found = {write.target: write for write in writes}, []
    if writes and taken.keys().isdisjoint(mine):  # the winner goes elsewhere
        return _of_many([pair], writes)
    for target, other in zip(mine, theirs, strict=True) if len(mine) == len(theirs) else [(home, away)]:
        write = taken.get(target, Write(UNCHANGED, thread, target, [], []))
        if not write.operations and write.sources in ([], [other]) and (write.reads or write.event < 0):
            reads = [pair.get(target, UNCHANGED), *(write.reads or [pair.get(other, UNCHANGED)])]
            write = write._replace(sources=[target, other], reads=reads, operations=_KEEP)
            found.append(write._replace(distance=places.distance(home, away)))
            taken.pop(target, None)
    return [*found, *taken.values()]


def _of_many(pairs: list[dict[int, int]], writes: list[Write]) -> list[Write]:
    rivals = {slot: read for pair in pairs for slot, read in pair.items()}
    return [
        write._replace(sources=list(rivals), reads=[*rivals.values()], operations=_KEEP, formula=None)
        if write.sources and rivals.keys() >= set(write.sources)
        else write
        for write in writes
    ]

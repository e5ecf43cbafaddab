"""Rounds cut into stretches: what the threads do on their own, from one exchange of values to the next."""

from dataclasses import dataclass

import numpy as np

from ...core.ptx.flow import reachable
from ...core.trace.data import Kind
from .flow import WORKING, Flow


@dataclass(eq=False)
class Stretch:
    rounds: list[int]
    working: list[int]
    """The rounds that compute, compare or store."""
    lines: set[int]
    """The source lines of the working rounds."""
    repeats: bool = False
    """Whether the one before or after it runs the same lines, as the levels of a tree do."""

    def of_kind(self, flow: Flow, kind: Kind) -> list[int]:
        return [index for index in self.working if flow.rounds[index].kind == kind]


@dataclass(eq=False)
class RoundGroup:
    """Rounds of a stretch that are told as one step."""

    rounds: list[int]
    """The indices of its rounds, in order."""
    together: bool = False
    """Whether a thread's results are the members of one value, and not the turns of a loop."""


def stretches(flow: Flow) -> list[Stretch]:
    found: list[Stretch] = []
    before = None
    for rounds in _cut(flow):
        found.append(stretch := stretch_of_rounds(flow, rounds))
        if before and stretch.working and flow.rounds[stretch.working[0]].line in before.lines:
            found[-1:] = _level_and_tail(flow, stretch, before.lines)
            before.repeats = True
        before = found[-1] if found[-1].working else before
    return found


def stretch_of_rounds(flow: Flow, rounds: list[int], repeats: bool = False) -> Stretch:
    working = [index for index in rounds if flow.rounds[index].kind in WORKING]
    return Stretch(rounds, working, {flow.rounds[index].line for index in working}, repeats)


def _level_and_tail(flow: Flow, stretch: Stretch, lines: set[int]) -> list[Stretch]:
    """No barrier need part a tree's last level from what follows. A comparison may run new lines, though."""
    compares = stretch.of_kind(flow, Kind.COMPARE)
    last = max(
        index
        for index in stretch.working
        if flow.rounds[index].line in lines or (compares and flow.layout.role[flow.rows[index][0]] == "work")
    )
    end = stretch.rounds.index(last) + 1 if last < stretch.working[-1] else len(stretch.rounds)
    level, tail = (
        stretch_of_rounds(flow, stretch.rounds[:end], True),
        stretch_of_rounds(flow, stretch.rounds[end:]),
    )
    return [level, tail] if tail.rounds else [level]


def _cut(flow: Flow) -> list[list[int]]:
    """A stretch ends where a thread fetches what another made in it, or where the lanes pair off anew."""
    events, lanes = flow.events, None
    found: list[list[int]] = [[]]
    own: set[int] = set()
    from_other = events.thread[np.maximum(flow.left, 0)] != events.thread
    fetched = np.where(from_other, flow.rounds_at(flow.left), -1)
    for index, round_ in enumerate(flow.rounds):
        rows = flow.rows[index]
        ends = round_.kind in (Kind.BARRIER, Kind.WARP_BARRIER, Kind.ATOMIC)
        if round_.kind in (Kind.LOAD, Kind.SHUFFLE):
            ends = not own.isdisjoint(fetched[rows].tolist())
        if round_.kind == Kind.SHUFFLE and lanes is None:  # even if it fetches only padding
            ends = ends or any(flow.rounds[each].kind == Kind.COMBINE for each in own)
        if round_.kind == Kind.SHUFFLE and lanes is not None:
            alike = np.array_equal(lanes, events.offset[rows])
            if ends and alike and found[1:] and (late := _late(flow, index, own)):
                found[-2] += sorted(late)
                found[-1], own, ends = [each for each in found[-1] if each not in late], own - late, False
            ends |= not alike
        if ends:
            found.append([])
            own, lanes = set(), None
        found[-1].append(index)
        own.add(index)
        lanes = events.offset[rows] if round_.kind == Kind.SHUFFLE else lanes
    return found


def _late(flow: Flow, shuffle: int, stretch: set[int]) -> set[int]:
    """The rounds that make a shuffled value, if they belong before the stretch, as they need none of it.

    The compiler puts off the work on a pair's second member until the first has been shuffled again.
    """
    feeders = {
        index: [each for each in flow.feeders(index) if each in stretch] for index in (*stretch, shuffle)
    }
    late = set(reachable(feeders[shuffle], feeders))
    return late if all(flow.rounds[index].kind in (Kind.COMBINE, Kind.LOAD) for index in late) else set()

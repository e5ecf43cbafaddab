"""Events grouped into rounds: one visit of the block's threads to one instruction.

A round is found by counting each thread's visits between two barriers, so it is the same under any schedule.
"""

from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from ..core.trace.data import Events, Kind


@dataclass(frozen=True, eq=False)
class Round:
    kind: Kind
    line: int
    rows: list[int]
    """Its events, in order."""
    whole: "Round | None" = None
    """Where only some threads' events are kept: the round with all of them, in the whole trace's rows."""


def _count_earlier(keys: tuple[np.ndarray, ...], counts: np.ndarray) -> np.ndarray:
    """For each event, the sum of `counts` over the earlier events with the same keys."""
    order = np.lexsort(keys)
    before = np.cumsum(counts[order]) - counts[order]
    earlier = np.empty_like(before)
    earlier[order] = before - np.maximum.accumulate(np.where(_starts(keys, order), before, 0))
    return earlier


def _starts(keys: tuple[np.ndarray, ...], order: np.ndarray) -> np.ndarray:
    """For the events in this order, whether each is the first with its keys."""
    starts = np.arange(len(order)) == 0
    for key in keys:
        ordered = key[order]
        starts[1:] |= ordered[1:] != ordered[:-1]
    return starts


def barriers_passed(events: Events) -> np.ndarray:
    return _count_earlier((events.thread,), (events.kind == Kind.BARRIER).astype(np.int64))


def _in_program_order(rank: np.ndarray, thread: np.ndarray) -> list[int]:
    """The ranks of the rounds, with each held back until its threads' earlier rounds have been.

    A warp that runs first can leave a loop before another has begun its last turn.
    """
    count, by_thread = int(rank.max()) + 1, np.argsort(thread, kind="stable")
    same, visits = np.diff(thread[by_thread]) == 0, rank[by_thread]
    firsts, thens = np.divmod(np.unique(visits[:-1][same] * count + visits[1:][same]), count)
    if (firsts < thens).all():
        return list(range(count))
    waits, bounds = (
        np.bincount(thens.astype(np.intp), minlength=count).tolist(),
        firsts.searchsorted(range(count + 1)).tolist(),
    )
    done: dict[int, None] = {}
    ready = [each for each in range(count) if not waits[each]]
    stuck = (each for each in range(count) if each not in done)  # threads took two rounds in opposite orders
    while len(done) < count:
        done[now := heappop(ready) if ready else next(stuck)] = None
        for then in thens[bounds[now] : bounds[now + 1]].tolist():
            waits[then] -= 1
            if not waits[then] and then not in done:
                heappush(ready, then)
    return list(done)


def rounds_of(events: Events) -> list[Round]:
    if not len(events):
        return []
    epoch = barriers_passed(events)
    # One key for an instruction's accesses to one array: sorting by fewer keys is quicker.
    instruction = (events.site.astype(np.int64) << 8 | events.part) << 4 | events.kind
    place = (instruction << 16 | events.array + 1, epoch)
    keys = _count_earlier((events.thread, *place), np.ones(len(events), np.int64)), *place
    order = np.lexsort(keys)
    starts = np.flatnonzero(_starts(keys, order))
    firsts, bounds, rows = order[starts], [*starts.tolist(), len(order)], order.tolist()
    # A block barrier ends its epoch, even where one thread reached it before another began.
    sequence = np.lexsort((firsts, events.kind[firsts] == Kind.BARRIER, epoch[firsts]))
    rank = np.empty(len(events), np.int64)
    rank[order] = np.repeat(np.argsort(sequence), np.diff(bounds))
    sequence = sequence[_in_program_order(rank, events.thread)]
    kinds, lines = events.kind[firsts].tolist(), events.line[firsts].tolist()
    return [Round(Kind(kinds[r]), lines[r], rows[bounds[r] : bounds[r + 1]]) for r in sequence.tolist()]


def restricted(rounds: list[Round], rows: np.ndarray, count: int) -> list[Round]:
    """The rounds of `count` events, with only these rows, which are numbered anew."""
    renumbered = np.full(count, -1)
    renumbered[rows] = np.arange(len(rows))
    kept = ((each, renumbered[each.rows]) for each in rounds)
    return [Round(each.kind, each.line, own[own >= 0].tolist(), each) for each, own in kept if own.max() >= 0]

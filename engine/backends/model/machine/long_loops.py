"""Runs thousands of turns of a few threads' loop at once, as if each turn were a thread of its own.

An instruction costs about as much for one thread as for thousands, so one thread that adds a million values
would take minutes. If the loop has no branch inside, `Turns` works out what the registers hold at the start
of each coming turn. The loop's own instructions then run once for all those turns, and the checks watch them
as usual. The order of ticks is not that of the turns, so this is only for runs that keep no graph.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ....core.ptx.flow import results
from .batch import Batch, Lanes
from .instructions import DecodedProgram
from .loop_turns import CannotForesee, SimpleLoop, Turns

FEW_THREADS = 1024
_LANES = 1 << 16
_FEWEST_TURNS = 64


def turns_ahead(batch: Batch, loop: SimpleLoop, lanes: Lanes) -> int:
    """How many more turns all these threads are sure to take, as far as one step can look."""
    try:
        return Turns(batch, loop, lanes, _LANES // lanes.size).taken()
    except CannotForesee:
        return 0


def run_turns(batch: Batch, code: DecodedProgram, loop: SimpleLoop, lanes: Lanes) -> bool:
    """Run as many turns as can go together, and leave the threads at the loop's head. False if none can."""
    count = turns_ahead(batch, loop, lanes)
    if count < _FEWEST_TURNS:
        return False
    try:
        turns = Turns(batch, loop, lanes, count)
        fixed_stores, starts = turns.fixed_stores(), {r.name: turns.at_start(r) for r in loop.carried}
    except CannotForesee:
        return False
    wide = _Spread(np.repeat(lanes.ids, count), slice(0, lanes.size * count))
    last = _Spread(lanes.ids, np.arange(1, lanes.size + 1) * count - 1)
    with _widened(batch, loop, lanes, count, starts):
        for instruction in loop.body:
            # Of a thread's stores to one cell, with no read between them, only the last leaves a trace.
            some = last if instruction.site in fixed_stores else wide
            batch.session.count(instruction, some.size)
            code[instruction.site].run(batch, some)
    return True


class _Spread(Lanes):
    """Threads that appear once for each turn. `at` indexes the widened registers."""

    def __init__(self, ids: np.ndarray, at: slice | np.ndarray) -> None:
        self.ids, self.at, self.size = ids, at, len(ids)


@contextmanager
def _widened(
    batch: Batch, loop: SimpleLoop, lanes: Lanes, count: int, starts: dict[str, np.ndarray]
) -> Iterator[None]:
    """While it lasts, the batch's registers have an entry for each turn of each of these threads."""
    bits, tags, size = batch.bits, batch.tags, batch.size
    written = {register for instruction in loop.body for register in results(instruction)}
    batch.bits = {r.name: np.repeat(batch.register(r)[lanes.at], count) for r in loop.used}
    batch.bits |= {name: np.ascontiguousarray(values).reshape(-1).copy() for name, values in starts.items()}
    batch.tags = {r.name: tags[r.name][..., lanes.at].repeat(count, -1) for r in loop.used if r.name in tags}
    batch.size = lanes.size * count
    try:
        yield
    finally:
        wide_bits, wide_tags = batch.bits, batch.tags
        batch.bits, batch.tags, batch.size = bits, tags, size
    for register in written:
        batch.register(register)[lanes.at] = wide_bits[register.name][count - 1 :: count]
        if (own := wide_tags.get(register.name)) is not None:
            own = own.reshape(-1, lanes.size, count).max(axis=0)
            # A suspect's mark is higher than any other tag, and a running total keeps it from any turn.
            batch.tags_of(register)[..., lanes.at] = (
                own.max(axis=1) if register in loop.carried else own[:, -1]
            )

"""Runs the launches of a plan in turn, each in batches of blocks."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ....core.ptx.flow import results
from ....core.ptx.parser import parse
from ....core.ptx.program import Program
from ....core.trace.data import HEAD
from .batch import Batch
from .executor import Executor
from .instructions import DecodedProgram, code_of
from .session import Session
from .stops import Stopped
from .watcher import Watcher, together

Watchers = Callable[[Batch], Sequence[Watcher]]
Decode = Callable[[Program], DecodedProgram]
"""Gives the functions that run a program's instructions. An analysis may wrap or replace some of them."""

_BATCH_THREADS = 1 << 16
_BATCH_BYTES = 1 << 28
_RESIDENT_THREADS = 1 << 19
"""More than any GPU runs at once. No further batch starts while this many threads are waiting."""


def run_launches(session: Session, watchers: Watchers, decode: Decode | None = None) -> Stopped | None:
    """Every block of every launch; or, in a replay, the shown block alone. Gives what stopped it early."""
    try:
        with np.errstate(all="ignore"):  # wrapping, NaN and infinity are results here, not errors
            _run(session, watchers, decode)
    except Stopped as stop:
        return stop
    return None


def _run(session: Session, watchers: Watchers, decode: Decode | None) -> None:
    for index, launch in enumerate(session.plan.launches):
        if session.replay and index != session.shown.launch:
            continue
        program = parse(launch.kernel.ptx, launch.kernel.entry)
        code = decode(program) if decode else code_of(program, session.graph.has_tags)
        program = code.program
        for variable in program.variables.values():
            if variable.space in ("global", "const"):
                session.module_variable(program, variable)
        blocks = (
            range(session.shown.block, session.shown.block + 1) if session.replay else range(launch.blocks)
        )
        step = _blocks_per_batch(program, launch.threads, launch.shared_bytes)
        batches = [blocks[start : start + step] for start in range(0, len(blocks), step)]
        if (turns := session.block_turns(len(batches))) is not None:
            batches = [batches[each] for each in np.argsort(turns)]
        _run_batches(session, index, code, batches, watchers)
        session.partials.append(
            session.cells(launch.partials)[:HEAD].copy()
            if launch.partials
            else np.zeros(0, session.plan.dtype)
        )


def _run_batches(
    session: Session, index: int, code: DecodedProgram, batches: list[range], watchers: Watchers
) -> None:
    """A batch that waits for blocks of another is set aside, and the rest then start lowest first."""
    total = sum(launch.blocks * launch.threads for launch in session.plan.launches)
    todo, started = deque(batches), list[Executor]()
    while todo or started:
        if todo and sum(each.batch.size for each in started) < _RESIDENT_THREADS:
            batch = Batch(session, index, code.program, todo.popleft())
            batch.watcher = together(watchers(batch))
            started.insert(0, Executor(batch, session.schedule, code))
        elif all(stuck := [each.endless for each in started]) and stuck[0]:
            raise stuck[0]
        for executor in list(started):
            session.running = executor.batch.size / total
            if executor.resume():
                started.remove(executor)
                executor.batch.release()
                session.done += session.running
        if started:
            todo = deque(sorted(todo, key=lambda blocks: blocks.start))


@lru_cache(maxsize=64)
def _blocks_per_batch(program: Program, threads: int, dynamic_bytes: int) -> int:
    def declared(*spaces: str) -> int:
        return sum(v.size or 0 for v in program.variables.values() if v.space in spaces)

    registers = len({r.name for instruction in program.instructions for r in results(instruction)})
    # A shared cell brings a tag and the stamps of its readers and writers with it.
    per_block = threads * (12 * registers + 2 * declared("local", "param")) + 10 * (
        declared("shared") + dynamic_bytes
    )
    if per_block > 4 * _BATCH_BYTES:
        raise Stopped("One block of this kernel needs more than 1 GB in the CPU model.")
    return max(1, min(_BATCH_THREADS // threads, _BATCH_BYTES // max(per_block, 1)))

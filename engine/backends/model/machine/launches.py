"""Runs the launches of a plan in turn, each in batches of blocks."""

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


def run_launches(session: Session, watchers: Watchers, decode: Decode = code_of) -> Stopped | None:
    """Every block of every launch; or, in a replay, the shown block alone. Gives what stopped it early."""
    try:
        with np.errstate(all="ignore"):  # wrapping, NaN and infinity are results here, not errors
            _run(session, watchers, decode)
    except Stopped as stop:
        return stop
    return None


def _run(session: Session, watchers: Watchers, decode: Decode) -> None:
    total = sum(launch.blocks * launch.threads for launch in session.plan.launches)
    for index, launch in enumerate(session.plan.launches):
        if session.replay and index != session.shown.launch:
            continue
        code = decode(parse(launch.kernel.ptx, launch.kernel.entry))
        program = code.program
        for variable in program.variables.values():
            if variable.space in ("global", "const"):
                session.module_variable(program, variable)
        blocks = (
            range(session.shown.block, session.shown.block + 1) if session.replay else range(launch.blocks)
        )
        step = _blocks_per_batch(program, launch.threads, launch.shared_bytes)
        for start in range(0, len(blocks), step):
            batch = Batch(session, index, program, blocks[start : start + step])
            batch.watcher = together(watchers(batch))
            Executor(batch, session.schedule, code).run()
            batch.release()
            session.done += batch.size / total
        session.partials.append(
            session.cells(launch.partials)[:HEAD].copy()
            if launch.partials
            else np.zeros(0, session.plan.dtype)
        )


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

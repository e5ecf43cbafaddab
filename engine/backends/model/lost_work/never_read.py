"""Values that the kernel was told of, and that no thread reads."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from ....core.geometry import dim3
from ....core.ptx.program import Instruction
from ....core.trace.data import Kind as Event
from ....core.trace.hazards import Access, DroppedInput
from ..machine.graph import Forgetful, Tick
from ..machine.launches import run_launches
from ..machine.memory import Region, Target, cells_under
from ..machine.watcher import Watcher
from ..tape.totals import DistinctTotals, TermKind
from ..tape.trail import first_load
from .subject import Subject

Reads = Mapping[str, np.ndarray]
"""For each input, whether each of its cells is read."""
_MOST_THREADS = 1 << 24
"""In the larger grid, unless it is at most a few times the launch's own."""


class ReadCells(Watcher):
    """Runs a launch with some grid, and notes what it reads of its inputs."""

    def __init__(self, subject: Subject, grid: tuple[int, ...]) -> None:
        self.inputs, self.strays = subject.told, False
        self.reads: dict[str, np.ndarray] = {}
        self.first: dict[str, Access] = {}
        session = subject.session(dim3(grid))
        session.graph = Forgetful()
        self.finished = run_launches(session, lambda batch: (self,)) is None

    def accessed(self, tick: Tick, region: Region, words: np.ndarray, bits: np.ndarray) -> None:
        if tick.kind == Event.LOAD and region.dtype and region.name in self.inputs:
            size = np.dtype(region.dtype).itemsize
            if region.name not in self.reads:
                self.reads[region.name], self.first[region.name] = (
                    np.zeros(len(region.data) // size, bool),
                    tick.access(0),
                )
            self.reads[region.name][cells_under(words, bits.itemsize, size)] = True

    def strayed(self, instruction: Instruction, target: Target, nbytes: int, misaligned: bool) -> None:
        self.strays |= instruction.opcode != "st" and bool(
            target.region and target.region.name in self.inputs
        )


def _unread(subject: Subject, reads: Reads) -> dict[str, np.ndarray]:
    """For each input of which a part is read, the cells that it was told of and does not read."""
    found = {
        name: cells.start + np.flatnonzero(~reads[name][cells.start : cells.stop])
        for name, cells in subject.told.items()
        if name in reads and reads[name].any()
    }
    return {name: cells for name, cells in found.items() if len(cells)}


def beyond_the_grid(subject: Subject, reads: Reads) -> Iterator[DroppedInput]:
    """Cells that more blocks would read.

    The kernel's own bounds test then says that they are a part of its work. A stencil's border or the
    remainder of a pooling is left out with any grid, and a kernel with no bounds test strays outside its
    inputs with a larger one.
    """
    launch, unread = subject.launch, _unread(subject, reads)
    if not unread:
        return
    share = max(
        len(subject.told[name]) / max(len(subject.told[name]) - len(cells), 1)
        for name, cells in unread.items()
    )
    used = [f"%ctaid.{axis}" in launch.kernel.ptx for axis in "xyz"]
    grid = tuple(
        int(blocks * share) + 2 if uses else blocks for blocks, uses in zip(launch.grid, used, strict=True)
    )
    if not any(used) or math.prod(grid) > max(_MOST_THREADS // launch.threads, 4 * launch.blocks):
        return
    larger = ReadCells(subject, grid)
    if larger.strays or not larger.finished:
        return
    gained = {
        name: cells[larger.reads[name][cells]]
        for name, cells in unread.items()
        if name in larger.reads and larger.reads[name].sum() > reads[name].sum()
    }
    if gained and len(gained[name := max(gained, key=lambda each: len(gained[each]) / len(unread[each]))]):
        cells = gained[name]
        # A loop that keeps only its last turn also reads more with more blocks, which is not why it is wrong.
        fate: Literal["skipped", "beyond-grid"] = (
            "skipped" if cells[0] < reads[name].argmax() else "beyond-grid"
        )
        yield DroppedInput(fate=fate, at=larger.first[name], array=name, cell=int(cells[0]), count=len(cells))


def unread_tail(
    subject: Subject, reads: Reads, totals: DistinctTotals, kind: TermKind
) -> Iterator[DroppedInput]:
    """A total of all the values, or one for each block, that stops short of the count that it was given.

    It does not apply where a parameter says how many to take, as in the sum of the first k values or of
    windows of k.
    """
    tape, unread, inputs = totals.tape, _unread(subject, reads), totals.inputs_of(kind.nodes)
    names = [name for name, nodes in tape.inputs.items() if inputs[nodes].any()]
    lengths = np.unique(kind.totals, return_counts=True)[1]
    if kind.is_shared or len(lengths) not in (1, subject.launch.blocks) or not set(names) <= set(unread):
        return
    if not subject.numbers.isdisjoint([len(kind.nodes), int(lengths.max())]):
        return
    for name in names:
        told, cells = subject.told[name], unread[name]
        is_given = len(told) in subject.numbers or subject.launch.kernel.arrays_carry_shape
        if cells[0] + len(cells) != told.stop or not is_given:
            return
    name = names[0]
    if at := first_load(tape, inputs):
        yield DroppedInput(
            fate="never-read", at=at, array=name, cell=int(unread[name][0]), count=len(unread[name])
        )

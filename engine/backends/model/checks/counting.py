"""Count a run's work, depth and memory traffic. These totals never make a finding."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....core.geometry import SECTOR
from ....core.ptx.arithmetic import operation_name, value_sites
from ....core.ptx.decisions import KEPT, bare_comparisons
from ....core.ptx.program import Instruction, Program
from ....core.trace.data import HIGH_HALF, Kind, Totals
from ..machine.batch import Batch
from ..machine.events import address_tags
from ..machine.graph import Graph, Tick
from ..machine.memory import Region
from ..machine.session import Session
from ..machine.watcher import Column, Watcher

_COUNTED_AS = {"add": "additions", "subtract": "additions", "max": "comparisons", "min": "comparisons"}


class _Compared(NamedTuple):
    place: tuple[int, int]
    """The launch and the instruction's site."""
    left: Column
    right: Column


@dataclass
class Counts:
    barriers: int = 0
    requests: int = 0
    sectors: int = 0
    programs: dict[int, Program] = field(default_factory=dict)
    """The program of each launch."""
    decided: dict[int, list[_Compared]] = field(default_factory=lambda: defaultdict(list))
    """The comparisons that have no tick, by how many ticks had gone before."""
    picked_by: dict[int, Column] = field(default_factory=dict)
    """For a load whose address is data, by its first node: the tags of that address."""

    def totals(self, session: Session) -> Totals:
        done = dict.fromkeys(("additions", "comparisons", "shared_atomics", "global_atomics"), 0)
        names = [_operation(self.programs[tick.place.launch], tick) for tick in session.graph.ticks]
        self._leave_out_indices(session.graph, names)
        for tick, name in zip(session.graph.ticks, names, strict=True):
            if name and tick.kind == Kind.ATOMIC and tick.region:
                done["shared_atomics" if tick.region.space == "shared" else "global_atomics"] += len(tick.ids)
            if name in _COUNTED_AS:  # the first lane of a `redux` has nothing to add to
                first = len(tick.chain.starts) if tick.chain and tick.kind == Kind.COMBINE else 0
                done[_COUNTED_AS[name]] += len(tick.ids) - first
        done["comparisons"] += sum(len(each.left) for some in self.decided.values() for each in some)
        return Totals(
            scope="block" if session.replay else "run",
            depth=max(self._depths(session.graph, names), default=0),
            barriers=self.barriers,
            requests=self.requests,
            sectors=self.sectors,
            **done,
        )

    def _leave_out_indices(self, graph: Graph, names: list[str]) -> None:
        """Do not count comparisons of indices, which only break ties. No input value ever reaches them."""
        choosing = {
            index: _Compared((tick.place.launch, tick.instruction.site), tick.left, tick.right)
            for index, tick in enumerate(graph.ticks)
            if names[index] in ("max", "min") and tick.right is not None
        }
        every = [*choosing.values(), *(each for some in self.decided.values() for each in some)]
        reads = [t for t in graph.ticks if t.kind == Kind.LOAD and t.region and t.region.space == "global"]
        if not (every and reads):
            return
        inputs = [tick.base + np.flatnonzero(tick.left < graph.ticks[0].base) for tick in reads]
        data = graph.descendants(np.concatenate(inputs))
        of_data = {each.place for each in every if data[each.left].any() or data[each.right].any()}
        for index in (index for index, each in choosing.items() if each.place not in of_data):
            names[index] = ""
        for some in self.decided.values():
            some[:] = [each for each in some if each.place in of_data]

    def _depths(self, graph: Graph, names: list[str]) -> Iterator[int]:
        """Yield the greatest depth that each tick reaches."""
        depth = np.zeros(graph.size, np.int32)
        # A value that wins a comparison may stay in its cell, so a load passes its depth back to the store.
        # Where an index stands for the value, it goes back to the index's load, and on to its store.
        stores = np.arange(graph.size if self.decided else 0, dtype=np.int32)
        for time, (tick, name) in enumerate(zip(graph.ticks, names, strict=True), 1):
            own = depth.take(tick.left)
            if (other := self.picked_by.get(tick.base, tick.right)) is not None:
                own = np.maximum(own, depth.take(other))
            if chain := tick.chain:  # each waits for the one before, and for its own operand
                starts = np.repeat(chain.starts, chain.lengths)
                turn, apart = np.arange(len(own)) - starts, starts.astype(np.int64) << 32
                latest = np.maximum.accumulate(own[chain.order] - turn + apart) - apart
                own[chain.order] = latest + turn - (1 if tick.kind == Kind.COMBINE else 0)
            depth[tick.nodes] = own + 1 if name else own
            if name:
                yield int(own.max()) + 1
            if self.decided and tick.kind == Kind.LOAD:
                source = self.picked_by.get(tick.base, tick.left)
                stores[tick.nodes] = np.where(source >= graph.ticks[0].base, source, stores[tick.nodes])
            for _, left, right in self.decided.get(time, ()):
                own = np.maximum(depth[left], depth[right]) + 1
                for side in (left, right, *stores[[left, right]], *stores[stores[[left, right]]]):
                    made = side >= graph.ticks[0].base
                    depth[side[made]] = np.maximum(depth[side[made]], own[made])
                yield int(own.max())


def _operation(program: Program, tick: Tick) -> str:
    """The name of a tick's operation. It is empty for a move, a conversion or address arithmetic."""
    instruction = tick.instruction
    if tick.kind == Kind.ATOMIC:
        failed = "cas" in instruction.modifiers and not np.any(tick.right)
        return "" if failed else operation_name(program, instruction.site, 0) or "swap"
    if instruction.opcode == "dp4a":
        return "add"
    if tick.kind not in (Kind.COMBINE, Kind.CONVERT) or tick.part in (None, KEPT):
        return ""
    name = operation_name(program, instruction.site, (tick.part or 0) % HIGH_HALF)
    if name == "keep":  # a select between the two values that were compared, or one that follows such
        return "max" if tick.kind == Kind.COMBINE else ""
    return name if instruction.site in value_sites(program) else ""


class Counter(Watcher):
    def __init__(self, batch: Batch, counts: Counts) -> None:
        self.batch, self.counts = batch, counts
        counts.programs[batch.place.launch] = batch.program

    def accessed(self, tick: Tick, region: Region, words: Column, bits: Column) -> None:
        if tick.kind == Kind.LOAD and bare_comparisons(self.batch.program):
            tags = address_tags(tick.instruction, self.batch.tags, tick.ids)
            if tags is not None:
                self.counts.picked_by[tick.base] = tags
        if region.space == "global" and not tick.part:
            warps = self.batch.warp_of[tick.ids]
            wanted = warps << 32 | words * bits.itemsize // SECTOR
            steps = np.diff(wanted)
            steps = steps if steps.min(initial=0) >= 0 else np.diff(np.sort(wanted))
            self.counts.requests += int(np.count_nonzero(np.diff(warps))) + 1
            self.counts.sectors += int(np.count_nonzero(steps)) + 1

    def passed_barrier(self, blocks: Column) -> None:
        self.counts.barriers += int(np.count_nonzero(blocks))

    def decided(self, instruction: Instruction, left: Column, right: Column) -> None:
        compared = _Compared((self.batch.place.launch, instruction.site), left, right)
        self.counts.decided[len(self.batch.graph.ticks)].append(compared)

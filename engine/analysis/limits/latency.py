"""How long one block would take on an empty card: the longest chain of instructions that wait for each other.

Between two branches or barriers, the assembler moves loads ahead so that their waits overlap. It cannot move
one above a store that might write the same cell.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.geometry import WARP
from ...core.ptx.flow import results, sources
from .accesses import AccessPattern
from .assembler import UNROLLED_BY, Assembled
from .caches import Traffic
from .card import Card
from .sample import Sample

_LOADS_IN_THE_BENCHMARK = 16


class _Ready(NamedTuple):
    """When a value is there, with the longest single wait on the way to it, and that wait's site."""

    cycle: float
    longest: float = 0
    site: int = -1


@dataclass(frozen=True)
class Chain:
    cycles: float
    """Of the sampled block that has the most to do."""
    usual_share: float
    """The work of an average block, over that block's."""
    by_site: dict[int, float]
    """The cycles that are spent waiting for each instruction."""
    memory_waits: float
    """How often the block stops to wait for the card's memory."""
    memory_loads: float
    """How many loads those waits are for."""


def longest_chain(
    sample: Sample,
    code: Assembled,
    accesses: list[AccessPattern],
    traffic: dict[AccessPattern, Traffic],
    card: Card,
) -> Chain:
    issued = ((sample.warps > 0) * sample.repeats).sum(axis=0)
    block = int(np.argmax(issued * (1 + 1e-9 * sample.stands_for)))
    walk = _Walk(sample, code, card)
    waits = _memory_waits(block, accesses, traffic, card)
    for issue in np.flatnonzero(sample.warps[:, block]).tolist():
        walk.step(int(sample.sites[issue]), float(sample.repeats[issue, block]), waits.get(issue))
    walk.stop(0, 1)
    usual = float(issued @ sample.stands_for / sample.stands_for.sum() / issued[block])
    return Chain(sum(walk.by_site.values()), usual, walk.by_site, walk.memory_waits, walk.memory_loads)


class _Wait(NamedTuple):
    space: str
    cycles: float
    from_memory: float
    """The chance that the value comes from the card's memory."""


def _memory_waits(
    block: int, accesses: list[AccessPattern], traffic: dict[AccessPattern, Traffic], card: Card
) -> dict[int, _Wait]:
    """For each issue of a block that uses memory, how long its slowest warp waits."""
    latency, waits = card.latency_cycles, dict[int, _Wait]()
    for each in accesses:
        chance = np.zeros(len(each.weight))
        if each.memory.space == "shared":
            cycles = latency["shared"] + each.replays
        elif each.is_atomic:
            cycles = chance + latency["atomic"]
        else:
            chance = traffic[each].l2_misses
            cached = np.where(traffic[each].l1_misses, latency["l2"], latency["l1"])
            cycles = cached + chance * (latency["memory"] - cached) + each.replays
        own = each.block == block
        for issue, wait, far in zip(*(x[own].tolist() for x in (each.issue, cycles, chance)), strict=True):
            if issue not in waits or wait > waits[issue].cycles:
                waits[issue] = _Wait(each.memory.space, wait, far if each.is_load else 0)
    return waits


class _Walk:
    def __init__(self, sample: Sample, code: Assembled, card: Card) -> None:
        self.code, self.card, self.instructions = code, card, sample.program.instructions
        self.barrier = max(
            card.latency_cycles["barrier"], card.issue_cycles["barrier"] * sample.launch.threads / WARP
        )
        self.ready: dict[str, _Ready] = {}
        self.stored: dict[str, _Ready] = defaultdict(lambda: _Ready(0))
        """For each memory space, when its last store was issued."""
        self.began = self.earliest = 0.0
        """When this stretch of code began, and when its next instruction could be issued at the earliest."""
        self.latest = _Ready(0)
        """When the last of its instructions so far is issued."""
        self.in_flight = 0.0
        self.turns: Counter[int] = Counter()
        self.by_site: dict[int, float] = defaultdict(float)
        self.memory_waits = self.memory_loads = 0.0

    def step(self, site: int, repeats: float, wait: _Wait | None) -> None:
        instruction, work = self.instructions[site], self.code.work[site]
        needs = [*sources(instruction), *([instruction.guard] if instruction.guard else [])]
        start = max([_Ready(self.earliest, 0, site), *(self.ready.get(r.name, _Ready(0)) for r in needs)])
        cycles = work.times * self.card.latency_cycles.get(work.kind, self.card.latency_cycles["simple"])
        if wait:
            if "nc" not in instruction.modifiers:
                start = max(start, self.stored[wait.space])
            if instruction.opcode not in ("ld", "ldu"):
                self.stored[wait.space] = start
            cycles = wait.cycles + self._slowest_of_several(wait.from_memory)
            self.memory_loads += repeats * wait.from_memory
        self.earliest += 2 * work.times  # one warp alone issues an instruction every other cycle
        self.latest = max(self.latest, start)
        done = _Ready(start.cycle + cycles, *max(start[1:], (cycles, site)))
        for result in results(instruction):
            self.ready[result.name] = done
        self.turns[site] += 1
        if work.kind == "barrier":
            self.stop(self.barrier, repeats, site)
        elif instruction.opcode in ("membar", "fence"):
            self.stop(self.card.latency_cycles["atomic"], repeats, site)
        elif instruction.opcode in ("bra", "call") and self._is_kept(site):
            self.stop(self.card.latency_cycles["branch"], repeats, site)

    def _is_kept(self, branch: int) -> bool:
        if branch in self.code.unrolled:
            return self.turns[branch] % UNROLLED_BY == 0
        return branch not in self.code.predicated

    def _slowest_of_several(self, from_memory: float) -> float:
        """Some parts of the memory are further away than others, and a warp waits for its slowest load."""
        self.in_flight += from_memory
        latency = self.card.latency_cycles
        spread = math.log(max(self.in_flight, 1), _LOADS_IN_THE_BENCHMARK)
        return from_memory * spread * (latency["memory_several"] - latency["memory"])

    def stop(self, cycles: float, repeats: float, site: int = -1) -> None:
        """End a stretch of code: all of it is issued before anything that follows."""
        if self.latest.cycle > self.began:
            self.by_site[self.latest.site] += repeats * (self.latest.cycle - self.began)
        self.by_site[site] += repeats * cycles
        self.began = self.earliest = max(self.latest.cycle, self.began) + cycles
        self.memory_waits += repeats * min(self.in_flight, 1)
        self.in_flight = 0

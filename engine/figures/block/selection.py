"""Which few of a step's moves are magnified. Values that travel together go by their leading cell."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ...analysis.membership import among
from .cells import BlockCells
from .links import CellLink

Source = tuple[int, int]
"""A slot, and the layer in which it is read."""


@dataclass
class Selection:
    sources: set[Source] = field(default_factory=set)
    threads: dict[int, set[int]] = field(default_factory=dict)
    """For each cell written, the threads that write it."""
    links: list[CellLink] = field(default_factory=list)
    cut: set[int] = field(default_factory=set)
    """The cells written that have operands which are not here."""
    more: bool = False
    """Whether the step has other moves too."""

    @property
    def read(self) -> list[int]:
        return [slot for slot, _ in sorted(self.sources)]

    @property
    def slots(self) -> set[int]:
        return {*self.read, *self.threads}

    def over(self) -> dict[int, int]:
        """For each cell written, one to stand under: itself, or the one operand that is its alone."""
        uses = Counter(link.source for link in self.links)
        own = {link.target: link.source for link in self.links if uses[link.source] == 1}
        if self.threads.keys() <= set(self.read):
            return {slot: slot for slot in sorted(self.threads)}
        alone = own.keys() == self.threads.keys() and len(own) == sum(count == 1 for count in uses.values())
        return own if alone and list(own.values()) == sorted(own.values()) else {}


def select(cells: BlockCells, step: int, most: int) -> Selection:
    """The moves to magnify, with at most `most` cells in each row."""
    chosen = _first_to_queue(cells, step, most) if cells.queues(step) else _whole_cells(cells, step, most)
    links = cells.links[step]
    source, target = cells.leader[links.source], cells.leader[links.target]
    partial = cells.leader[cells.story.steps[step].partial]
    rows, operands = among(target, list(chosen.threads)), defaultdict(list)
    for slot, read, thread, ink in zip(
        *(c[rows].tolist() for c in (target, source, links.thread, links.ink)), strict=True
    ):
        chosen.threads[slot].add(thread)
        if read >= 0 and ink != "lost":
            operands[slot].append(read)
    drawn = Counter(link.target for link in chosen.links if link.ink != "lost")
    for slot, own in operands.items():
        if drawn[slot] < (len(set(own)) if len(cells.members(slot)) > 1 else len(own)):
            chosen.cut.add(slot)
    chosen.cut |= chosen.threads.keys() & set(partial.tolist())
    chosen.more = not set(source.tolist()) <= {*chosen.read, -1}
    return chosen


def _led(cells: BlockCells, step: int, row: int) -> CellLink:
    link = cells.links[step].link(row)
    return CellLink(cells.leader.item(link.source), link.layer, cells.leader.item(link.target), link.ink)


def _whole_cells(cells: BlockCells, step: int, most: int) -> Selection:
    """Whole moves. They begin with the first stale read, or at a finding, or else with the first move."""
    links, chosen, faults = cells.links[step], Selection(), cells.faults(step)
    targets = cells.leader[links.target]
    order = np.lexsort((links.thread, links.inked("lost"), targets))
    at_fault = among(links.source[order], faults) | among(links.target[order], faults)
    if len(telling := [*np.flatnonzero(links.inked("stale")[order])[:1], *np.flatnonzero(at_fault)[:1]]):
        order = np.roll(order, -int(np.searchsorted(targets[order], targets[order[telling[0]]])))
    for target, group in groupby(order[: 64 * most].tolist(), targets.item):
        own = [link for link in dict.fromkeys(_led(cells, step, row) for row in group) if link.source >= 0]
        own.sort(key=lambda link: (link.ink == "lost", link.ink != "stale", link.source not in faults))
        sources = list(dict.fromkeys(link[:2] for link in own))
        if chosen.threads and (len(chosen.sources | set(sources)) > most or len(chosen.threads) == most):
            break
        chosen.sources.update(sources[:most])
        chosen.threads[target] = set()
        chosen.links += sorted(link for link in own if link[:2] in chosen.sources)
    return chosen


def _first_to_queue(cells: BlockCells, step: int, most: int) -> Selection:
    """The first few values, each with the bin that it picks."""
    links = cells.links[step]
    rows = np.flatnonzero(links.source >= 0)
    rows = rows[np.lexsort((links.source[rows], links.source[rows] == links.target[rows]))][:most]
    shown = [_led(cells, step, row) for row in rows.tolist()]
    return Selection({link[:2] for link in shown}, {link.target: set() for link in shown}, shown)

"""Which loads the L1 and L2 caches answer, and how many bytes must come from the card's memory.

A sector is still in a cache if little else was read since its block last used it. What "little" is depends
on how many blocks share that cache.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...core.geometry import SECTOR
from .accesses import LINE, AccessPattern
from .card import Card, Occupancy
from .sample import Sample, SampledArray

_BURST = 64
"""The card's memory is read in pieces of this many bytes."""


@dataclass(frozen=True)
class Traffic:
    """What gets past the L1 cache from one instruction."""

    l2_us: float
    memory_bytes: float
    l1_misses: np.ndarray
    """For each request, whether it has to wait for the L2 cache."""
    l2_misses: np.ndarray
    """For each request, the chance that it has to wait for the card's memory."""


class Caches:
    def __init__(
        self, sample: Sample, accesses: list[AccessPattern], occupancy: Occupancy, card: Card, warm: set[str]
    ) -> None:
        """`warm` names the arrays that an earlier launch has left in the L2 cache."""
        self.occupancy, self.card, self.warm = occupancy, card, warm
        self.l2_bytes = (
            card.l2_bytes / 1.5
        )  # what comes from the far half of the cache is kept in both halves
        self.arrays: dict[SampledArray, list[AccessPattern]] = defaultdict(list)
        passing = np.zeros(sample.warps.shape)
        for each in accesses:
            if each.memory.space != "shared":
                self.arrays[each.memory].append(each)
                np.add.at(passing, (each.issue, each.block), LINE * each.lines)
        for start, end, repeats in sample.skips:
            passing[end - 1] += repeats * passing[start:end].sum(axis=0)
        self.passed = np.cumsum(passing, axis=0)
        """For each issue and block, the bytes of all the lines that it has asked for so far."""
        self.stretch = np.cumsum(np.diff(sample.sites, prepend=0) != 1)
        """Issues with the same number follow each other with no jump between them."""
        self.footprint = np.zeros(len(sample.stands_for))
        """For each block, the bytes of all the different lines that it uses."""
        for group in self.arrays.values():
            for each, (request, _, earlier) in zip(group, _last_uses(group, LINE), strict=True):
                first = request[earlier < 0]
                np.add.at(self.footprint, each.block[first], LINE * each.repeats[first])

    def traffic(self) -> dict[AccessPattern, Traffic]:
        found = {}
        for memory, group in self.arrays.items():
            from_memory = self._from_memory(memory, group)
            for each, uses, (nbytes, chance) in zip(
                group, _last_uses(group, SECTOR), from_memory, strict=True
            ):
                l2_us, misses = self._from_l2(each, *uses)
                found[each] = Traffic(l2_us, nbytes, misses, chance)
        return found

    def _since(self, each: AccessPattern, request: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        """The bytes that its block has brought into the cache since the issue `earlier`."""
        issue, block = each.issue[request], each.block[request]
        between = np.minimum(self.passed[issue, block] - self.passed[earlier, block], self.footprint[block])
        return np.where(self.stretch[issue] == self.stretch[earlier], 0, between)

    def _from_l2(
        self, each: AccessPattern, request: np.ndarray, sector: np.ndarray, earlier: np.ndarray
    ) -> tuple[float, np.ndarray]:
        if each.is_atomic:  # whose time is counted with the atomics
            return 0.0, np.ones(len(each.weight), bool)
        missing = np.ones(len(request), bool)  # every store goes on to the L2 cache
        if each.is_load and not {"cg", "cv", "volatile", "relaxed", "acquire"} & {
            *each.instruction.modifiers
        }:
            pushed_out = self._since(each, request, earlier) * self.occupancy.side_by_side
            missing = (earlier < 0) | (pushed_out > self.occupancy.l1_bytes)
        sectors = each.per_request(request[missing])
        lines = each.per_request(np.unique(request[missing] << 32 | sector[missing] * SECTOR // LINE) >> 32)
        way = "read" if each.is_load else "write"
        nanoseconds = np.maximum(
            sectors * self.card.l2_ns[f"{way}_sector"], lines * self.card.l2_ns[f"{way}_line"]
        )
        return each.total(nanoseconds) / 1e3, sectors > 0

    def _from_memory(
        self, memory: SampledArray, group: list[AccessPattern]
    ) -> list[tuple[float, np.ndarray]]:
        """For each instruction: its bytes, and each request's chance of waiting for them."""
        if memory.space == "local" or (memory.name in self.warm and memory.nbytes <= self.l2_bytes):
            return [(0.0, np.zeros(len(each.weight))) for each in group]
        found = {}
        # A store that follows a load of its cell still has to be written back, so stores are counted apart.
        stores = [each for each in group if not each.is_load]
        for some, are_loads in ((group, True), (stores, False)):
            firsts, agains = {}, {}
            for each, (request, _, earlier) in zip(some, _last_uses(some, _BURST), strict=True):
                if each.is_load == are_loads:
                    far = self._since(each, request, earlier) * self.occupancy.resident > self.l2_bytes
                    firsts[each] = each.per_request(request[earlier < 0])
                    agains[each] = each.per_request(
                        request[(earlier >= 0) & far & (memory.nbytes > self.l2_bytes)]
                    )
            asked = _BURST * sum(each.total(first) for each, first in firsts.items())
            # Where blocks ask for more than the array holds, they share it, and one fetches for the others.
            share = min(memory.nbytes / asked, 1) if asked else 1
            for each, first in firsts.items():
                chance = np.maximum(agains[each] > 0, (first > 0) * max(share, 1 / self.occupancy.waves))
                found[each] = _BURST * share * each.total(first + agains[each]), chance
        return [found[each] for each in group]


def _last_uses(group: list[AccessPattern], size: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each piece that a request touches: the request, the piece, and its block's last issue to touch it.

    That is -1 the first time.
    """
    if not group:
        return []
    pieces = [each.pieces(size) for each in group]
    keys = np.concatenate([each.block[r] << 32 | p for each, (r, p) in zip(group, pieces, strict=True)])
    issues = np.concatenate([each.issue[r] for each, (r, _) in zip(group, pieces, strict=True)])
    order = np.lexsort((issues, keys))
    earlier = np.full(len(keys), -1)
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier[order[again + 1]] = issues[order[again]]
    parts = np.split(earlier, np.cumsum([len(request) for request, _ in pieces])[:-1])
    return [(request, piece, part) for (request, piece), part in zip(pieces, parts, strict=True)]

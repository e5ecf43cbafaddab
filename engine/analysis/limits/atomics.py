"""How long atomics queue.

In global memory, the L2 cache applies them a sector at a time. Lanes that want the same cell need a pass
each, and neighbouring sectors wait in the same queue. In shared memory they take the banks' time.
"""

from typing import NamedTuple

import numpy as np

from ...core.geometry import SECTOR
from ...core.ptx.program import Immediate
from ..story import BANKS
from .accesses import AccessPattern
from .assembler import Assembled
from .card import Card, Occupancy

_QUEUE = 512
"""The bytes of global memory that share a queue."""
_WARPS_IN_THE_BENCHMARK = 8
_ROUNDS_THAT_TELL = 32


class Queued(NamedTuple):
    microseconds: float
    updates: float
    """How many atomics reach the memory."""
    retries: bool = False
    """Whether they are tries of compare-and-swap, of which only one succeeds at a time."""


def _is_float(atomics: AccessPattern) -> bool:
    return "f" in atomics.instruction.types[-1]


def _most_per_group(keys: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different `groups`, and for each how often its commonest key occurs."""
    pairs, counts = np.unique(np.stack([groups, keys]), axis=1, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs[0], prepend=-1))
    return pairs[0][starts], np.maximum.reduceat(counts, starts)


def shared_cycles(atomics: AccessPattern, code: Assembled, occupancy: Occupancy, card: Card) -> np.ndarray:
    """For each request, how long it occupies the multiprocessor's banks."""
    instruction, cost = atomics.instruction, card.shared_atomic_cycles
    amount = instruction.operands[-1]
    counts_lanes = "add" in instruction.modifiers and isinstance(amount, Immediate) and amount.value == 1
    if code.is_one_per_warp(instruction) or (counts_lanes and atomics.width == 4):
        return atomics.trips
    _, rounds = _most_per_group(atomics.offset // 4 % BANKS, atomics.request)
    if atomics.width == 4 and not _is_float(atomics):
        return rounds * cost["whole"]
    # Any other type becomes a loop of compare-and-swap, in which a block's warps spoil each other's tries.
    visit = atomics.issue * (atomics.block.max() + 1) + atomics.block
    visits, rivals = _most_per_group(atomics.offset, visit[atomics.request])
    which = visits.searchsorted(visit)
    crowded = rivals[which] * cost["float_same_cell"] / _WARPS_IN_THE_BENCHMARK
    # Only one rival wins per try, so with few blocks side by side it is the tries' latency that counts.
    latency = card.latency_cycles
    one_try = 2 * latency["shared"] + latency["simple"] + latency["branch"]
    in_turn = (rivals / np.bincount(which))[which] * one_try / occupancy.side_by_side
    return np.maximum.reduce([rounds * cost["float"], crowded, in_turn])


def global_queue(atomics: AccessPattern, code: Assembled, occupancy: Occupancy, card: Card) -> Queued:
    cost = card.atomic_ns
    keys, passes = _most_per_group(atomics.offset, atomics.request << 32 | atomics.offset // SECTOR)
    request, sector = keys >> 32, keys & 0xFFFFFFFF
    updates = atomics.total(atomics.per_request(atomics.request))
    if code.is_one_per_warp(atomics.instruction):
        passes, updates = np.ones(len(passes)), atomics.requests
    if retrying := _retrying(atomics, occupancy, card):
        return retrying
    load = passes * atomics.weight[request]
    same_cell = cost["same_float" if _is_float(atomics) else "same_whole"]
    nanoseconds = max(
        same_cell * _busiest(atomics, request, sector, load, occupancy),
        cost["same_queue"] * _busiest(atomics, request, sector * SECTOR // _QUEUE, load, occupancy),
        cost["anywhere"] * load.sum(),
    )
    return Queued(nanoseconds / 1e3, updates)


def _busiest(
    atomics: AccessPattern, request: np.ndarray, place: np.ndarray, load: np.ndarray, occupancy: Occupancy
) -> float:
    """How many passes must be made one after another, if those at one place cannot overlap."""
    total, issues = 0.0, atomics.issue[request]
    for own in np.split(np.arange(len(issues)), np.flatnonzero(np.diff(issues)) + 1):
        places, which = np.unique(place[own], return_inverse=True)
        block = atomics.block[request[own]]
        visitors = np.bincount(np.unique(which << 8 | block.astype(np.intp)) >> 8)
        in_common = np.bincount(which, load[own])[visitors >= _nearly_all(len(np.unique(block)))]
        in_use = float(places[-1] - places[0] + 1)
        if (np.diff(place[own][np.diff(block, prepend=-1) != 0]) >= 0).all() and not len(in_common):
            in_use /= occupancy.waves  # Each block has places further on, and only some blocks run at once.
        total += max(in_common.max(initial=0), load[own].sum() / max(in_use, 1))
    return total


def _nearly_all(blocks: int) -> int:
    """So many sampled blocks hardly meet at one place by chance, so all of the grid's are taken to."""
    return blocks - 1 if blocks > 4 else blocks


def _retrying(atomics: AccessPattern, occupancy: Occupancy, card: Card) -> Queued | None:
    """A lock, or a sum by compare-and-swap: each rival must win once, and all others lose each time."""
    if "cas" not in atomics.instruction.modifiers:
        return None
    issues, sizes = np.unique(atomics.issue[atomics.request], return_counts=True)
    first = atomics.issue[atomics.request] == issues[0]
    rivals = int(np.unique(atomics.offset[first], return_counts=True)[1].max())
    rounds = min(rivals, _ROUNDS_THAT_TELL)
    cells = sizes[0] / rivals
    if rivals < 2 or len(sizes) < rounds or sizes[rounds - 1] < sizes[0] - cells * (rounds - 1):
        return None
    entering = np.r_[True, np.diff(sizes) > 0]
    winners = float(
        atomics.weight[atomics.request] @ entering[issues.searchsorted(atomics.issue[atomics.request])]
    )
    at_once = float(atomics.weight[atomics.request][first].sum()) / occupancy.waves / cells
    if occupancy.waves == 1:  # Nobody takes a winner's place, so the crowd thins out.
        at_once /= 2
    each_ns = max(at_once * card.atomic_ns["same_whole"], card.latency_cycles["atomic"] / card.ghz)
    return Queued(winners / cells * each_ns / 1e3, winners * at_once, retries=True)

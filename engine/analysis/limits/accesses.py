"""A sample's memory accesses as arrays, with one entry for each lane of each request."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.geometry import SECTOR, WARP
from ...core.ptx.program import Instruction
from ..costs.memory import bank_trips
from .assembler import Assembled, access_bytes
from .sample import Sample, SampledAccess, SampledArray

LINE = 128
"""The caches keep sectors in lines of this many bytes."""


@dataclass(frozen=True, eq=False)
class AccessPattern:
    """What one instruction does to one array. A request is one warp's visit to the instruction."""

    instruction: Instruction
    memory: SampledArray
    width: int
    """Bytes per lane."""
    request: np.ndarray
    lane: np.ndarray
    offset: np.ndarray
    issue: np.ndarray
    """This, and the arrays below, have an entry per request."""
    block: np.ndarray
    repeats: np.ndarray
    """How many such requests its block makes, with the loop turns that were left out."""
    weight: np.ndarray
    """How many requests of the whole grid it stands for."""

    @property
    def is_load(self) -> bool:
        return self.instruction.opcode in ("ld", "ldu")

    @property
    def is_atomic(self) -> bool:
        return self.instruction.opcode in ("atom", "red")

    @property
    def requests(self) -> float:
        return float(self.weight.sum())

    def total(self, per_request: np.ndarray) -> float:
        """Over the whole grid."""
        return float(self.weight @ per_request)

    def mean(self, per_request: np.ndarray) -> float:
        return self.total(per_request) / self.requests

    def pieces(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The different pieces of `size` bytes that each request touches: the request, and the piece."""
        keys = np.unique(self.request << 32 | self.offset // size)
        return keys >> 32, keys & 0xFFFFFFFF

    def per_request(self, request: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(request.astype(np.intp), amounts, len(self.weight))

    @cached_property
    def sectors(self) -> np.ndarray:
        return self.per_request(self.pieces(SECTOR)[0])

    @cached_property
    def lines(self) -> np.ndarray:
        return self.per_request(self.pieces(LINE)[0])

    @cached_property
    def wanted_bytes(self) -> np.ndarray:
        return self.width * self.per_request(self.pieces(self.width)[0])

    @cached_property
    def _trips(self) -> tuple[np.ndarray, np.ndarray]:
        served = bank_trips(self.request * WARP + self.lane, self.offset, self.width, self.is_load)
        request = served.first_thread // WARP
        return self.per_request(request, served.ways), self.per_request(request)

    @property
    def trips(self) -> np.ndarray:
        """The passes through the 32 banks, which shared memory and the L1 cache have in common."""
        return self._trips[0]

    @property
    def replays(self) -> np.ndarray:
        """The passes that bank conflicts add."""
        return self._trips[0] - self._trips[1]


def accesses_of(sample: Sample, code: Assembled) -> list[AccessPattern]:
    groups: dict[tuple[int, SampledArray], list[SampledAccess]] = defaultdict(list)
    for touch in sample.touches:
        if touch.memory.space != "const":
            groups[int(sample.sites[touch.issue]), touch.memory].append(touch)
    found = []
    for site, memory in sorted(groups):
        if not (touches := groups.pop((site, memory), None)):
            continue
        instruction = sample.program.instructions[site]
        width = access_bytes(instruction)
        if site in code.merged and not any((touch.offsets % 16).any() for touch in touches):
            width = 16
            for follower in code.merged[site]:
                groups.pop((follower, memory), None)
        found.append(_joined(sample, instruction, width, touches))
    return found


def _joined(
    sample: Sample, instruction: Instruction, width: int, touches: list[SampledAccess]
) -> AccessPattern:
    memory = touches[0].memory
    issues = np.repeat([touch.issue for touch in touches], [len(touch.threads) for touch in touches])
    threads = np.concatenate([touch.threads for touch in touches]).astype(np.int64)
    offsets = np.concatenate([touch.offsets for touch in touches])
    warp, lane = np.divmod(threads, WARP)
    if memory.space == "local":  # The lanes' copies of a local array are interleaved, a word at a time.
        step = max(width, 4)
        offsets = (warp * memory.nbytes + offsets // step * step) * WARP + lane * step
    begins = np.r_[True, (np.diff(warp) != 0) | (np.diff(issues) != 0)]
    issue, block = issues[begins], warp[begins] // -(-sample.launch.threads // WARP)
    repeats = sample.repeats[issue, block]
    request = np.cumsum(begins, dtype=np.int64) - 1
    weight = repeats * sample.stands_for[block]
    return AccessPattern(instruction, memory, width, request, lane, offsets, issue, block, repeats, weight)

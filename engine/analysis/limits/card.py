"""A card's constants, as the small benchmarks in bench/calibration measured them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...core.geometry import WARP
from ...core.ptx.flow import leaves
from ...core.ptx.program import Symbol
from .sample import Sample

# What one multiprocessor of compute capability 9.0 holds, from the CUDA programming guide.
_MOST_WARPS, _MOST_BLOCKS = 64, 32
_SHARED_BYTES, _RESERVED_PER_BLOCK, _L1_AND_SHARED_BYTES = 228 << 10, 1 << 10, 256 << 10


@dataclass(frozen=True)
class Card:
    name: str
    date: str
    multiprocessors: int
    l2_bytes: int
    ghz: float
    launch_us: float
    """The time of a kernel that does nothing."""
    next_launch_us: float
    """What each further launch adds."""
    block_start_ns: float
    """The card starts one block after another, this far apart."""
    read_us: list[tuple[int, float]]
    copy_us: list[tuple[int, float]]
    """Pairs of bytes and the time to read or to copy them on a cold cache, without the launch."""
    l2_ns: dict[str, float]
    """How long one sector, or one request within a 128-byte line, occupies the whole L2 cache."""
    atomic_ns: dict[str, float]
    shared_atomic_cycles: dict[str, float]
    latency_cycles: dict[str, float]
    """How long a warp waits for a result."""
    issue_cycles: dict[str, float]
    """How long one warp's instruction occupies a multiprocessor."""

    def microseconds(self, cycles: float) -> float:
        return cycles / self.ghz / 1e3

    def memory_us(self, read: float, written: float = 0) -> float:
        """The time to move these bytes between the card's memory and its caches."""
        copied = min(read, written)
        return (
            _along(self.copy_us, copied)
            - _along(self.read_us, copied)
            + _along(self.read_us, max(read, written))
        )


def _along(points: list[tuple[int, float]], nbytes: float) -> float:
    sizes, times = zip((0, 0.0), *points, strict=True)
    return float(np.interp(nbytes, sizes, times)) * max(nbytes / sizes[-1], 1)


@cache
def h100() -> Card:
    return Card(**json.loads(Path(__file__).with_name("h100.json").read_text(encoding="utf-8")))


@dataclass(frozen=True)
class Occupancy:
    """How the blocks of a launch spread over a card."""

    per_multiprocessor: int
    """How many blocks the busiest multiprocessor runs in all."""
    side_by_side: int
    """How many of them it runs at once."""
    resident: int
    """How many blocks the whole card runs at once."""
    warps_per_block: int
    room_for_warps: int
    """How many warps the whole card could run at once."""
    l1_bytes: int
    """What the blocks' shared memory leaves for the L1 cache."""
    shared_limits: bool
    """Whether more blocks would run at once if each used less shared memory."""

    @classmethod
    def of(cls, sample: Sample, card: Card) -> "Occupancy":
        """A kernel that needs over 32 registers per thread fits fewer blocks. That is not known here."""
        launch, program = sample.launch, sample.program
        run = (program.instructions[site] for site in np.unique(sample.sites))
        used = {o.name for each in run for o in leaves(each.operands) if isinstance(o, Symbol)}
        static = sum(
            v.size or 0 for v in program.variables.values() if v.space == "shared" and v.name in used
        )
        shared, warps = static + launch.shared_bytes + _RESERVED_PER_BLOCK, -(-launch.threads // WARP)
        each = -(-launch.blocks // card.multiprocessors)
        by_threads = min(_MOST_WARPS // warps, _MOST_BLOCKS, each)
        at_once = max(min(by_threads, _SHARED_BYTES // shared), 1)
        return cls(
            each,
            at_once,
            min(at_once * card.multiprocessors, launch.blocks),
            warps,
            _MOST_WARPS * card.multiprocessors,
            max(_L1_AND_SHARED_BYTES - at_once * shared, 0),
            at_once < by_threads,
        )

    @property
    def waves(self) -> int:
        """How many times over the blocks fill the card."""
        return -(-self.per_multiprocessor // self.side_by_side)

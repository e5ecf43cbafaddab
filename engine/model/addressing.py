"""From the addresses of one instruction to the arrays they fall in, with bounds checked."""

from dataclasses import dataclass

import numpy as np

from ..ptx.program import Address
from ..trace.data import Hazard
from .batch import Batch, Lanes
from .hazards import Stopped
from .memory import Region
from .operands import Decoder, spread


@dataclass(slots=True)
class Target:
    """The lanes of an access that fall in one region, or that stray from it if `inside` is false."""

    region: Region | None
    inside: bool
    where: slice | np.ndarray
    """Their positions among the instruction's lanes."""
    ids: np.ndarray
    offsets: np.ndarray


class Locator:
    def __init__(self, decoder: Decoder, operand: object, nbytes: int, action: str) -> None:
        if not isinstance(operand, Address):
            decoder.refuse()
        self.instruction, self.nbytes, self.action = decoder.instruction, nbytes, action
        # A shared address has 32 bits, however wide the register that holds it.
        self.read = decoder.reader(operand, np.dtype("u4" if self.instruction.space == "shared" else "i8"))
        self.tags = decoder.tag_reader(operand.base, np.dtype("i8")) if decoder.is_data(operand) else None

    def __call__(self, batch: Batch, lanes: Lanes) -> list[Target]:
        addresses = self.read(batch, lanes)
        addresses = (addresses if addresses.ndim else spread(addresses, lanes)).astype(np.int64, copy=False)
        if self.tags:
            batch.graph.steer(self.tags(batch, lanes))
        region = batch.addresses.find(addresses.item(0))
        if region:
            offsets = addresses - region.address
            reach = int(offsets.view(np.uint64).max()) + self.nbytes  # a negative offset is huge
            if reach <= region.size and not np.bitwise_or.reduce(offsets) & self.nbytes - 1:
                batch.session.reached(region, reach)
                return [Target(region, True, slice(None), lanes.ids, offsets)]
        return self._sort_out(batch, lanes, addresses)

    def _sort_out(self, batch: Batch, lanes: Lanes, addresses: np.ndarray) -> list[Target]:
        targets, slots = [], batch.addresses.slots(addresses)
        for slot in np.unique(slots):
            where = np.flatnonzero(slots == slot)
            region = batch.addresses.find(int(addresses[where[0]]))
            offsets = addresses[where] - (region.address if region else 0)
            inside = (offsets >= 0) & (offsets <= (region.size if region else 0) - self.nbytes)
            good = inside & (offsets % self.nbytes == 0)
            if region:
                batch.session.reached(region, int(offsets.max()) + self.nbytes)
            for fits, chosen in ((True, good), (False, ~good)):
                if chosen.any():
                    targets.append(
                        Target(region, fits, where[chosen], lanes.ids[where[chosen]], offsets[chosen])
                    )
            if not good.all():
                self._report(batch, targets[-1], misaligned=bool(inside[~good][0]))
        return targets

    def _report(self, batch: Batch, stray: Target, misaligned: bool) -> None:
        region, offset = stray.region, int(stray.offsets[0])
        space = region.space if region else self.instruction.space
        if space == "param":
            raise Stopped(f"Line {self.instruction.line} reads outside a function's parameters.")
        detail = (
            "wild" if not region else "misaligned" if misaligned else "dynamic" if region.dynamic else "array"
        )
        size = np.dtype(region.dtype).itemsize if region and region.dtype else self.nbytes
        batch.hazards.add(
            Hazard(
                "oob-shared" if space == "shared" else "oob-global",
                detail,
                batch.access(int(stray.ids[0]), self.instruction.site, self.action),
                array=region.name if region else "",
                cell=offset // size,
                count=len(stray.ids),
                time=len(batch.graph.ticks),
                numbers=(region.size if region else 0, size, self.nbytes),
            )
        )

"""From the addresses of one instruction to the arrays they fall in."""

import numpy as np

from ....core.ptx.program import Address
from .batch import Batch, Lanes
from .memory import Target
from .operands import Decoder, spread
from .stops import Stopped


class Locator:
    def __init__(self, decoder: Decoder, operand: object, nbytes: int) -> None:
        if not isinstance(operand, Address):
            decoder.refuse()
        self.instruction, self.nbytes = decoder.instruction, nbytes
        # A shared address has 32 bits, however wide the register that holds it.
        self.read = decoder.reader(operand, np.dtype("u4" if self.instruction.space == "shared" else "i8"))
        self.tags = decoder.tag_reader(operand.base, np.dtype("i8")) if decoder.is_data(operand) else None

    def __call__(self, batch: Batch, lanes: Lanes) -> list[Target]:
        addresses = self.read(batch, lanes)
        addresses = (addresses if addresses.ndim else spread(addresses, lanes)).astype(np.int64, copy=False)
        if self.tags:
            batch.watcher.steered(self.tags(batch, lanes))
        region = batch.addresses.find(addresses.item(0))
        if region:
            offsets = addresses - region.address
            if self._fit(offsets, region.size):
                if region.before_access:
                    region.before_access(offsets, self.nbytes)
                if region.space == "global":
                    batch.session.reached(region, offsets.item(0))
                return [Target(region, True, slice(None), lanes.ids, offsets)]
        return self._sort_out(batch, lanes, addresses)

    def _fit(self, offsets: np.ndarray, size: int) -> bool:
        """Whether every access is aligned, and inside an array of `size` bytes."""
        if len(offsets) == 1:
            return 0 <= (offset := offsets.item(0)) <= size - self.nbytes and offset % self.nbytes == 0
        reach = int(offsets.view(np.uint64).max()) + self.nbytes  # a negative offset is huge
        return reach <= size and not np.bitwise_or.reduce(offsets) & self.nbytes - 1

    def _sort_out(self, batch: Batch, lanes: Lanes, addresses: np.ndarray) -> list[Target]:
        targets, slots = [], batch.addresses.slots(addresses)
        for slot in np.unique(slots):
            where = np.flatnonzero(slots == slot)
            region = batch.addresses.find(int(addresses[where[0]]))
            offsets = addresses[where] - (region.address if region else 0)
            inside = (offsets >= 0) & (offsets <= (region.size if region else 0) - self.nbytes)
            good = inside & (offsets % self.nbytes == 0)
            if region and region.before_access and good.any():
                region.before_access(offsets[good], self.nbytes)
            for fits, chosen in ((True, good), (False, ~good)):
                if chosen.any():
                    targets.append(
                        Target(region, fits, where[chosen], lanes.ids[where[chosen]], offsets[chosen])
                    )
            if not good.all():
                if (region.space if region else self.instruction.space) == "param":
                    raise Stopped(f"Line {self.instruction.line} reads outside a function's parameters.")
                batch.watcher.strayed(self.instruction, targets[-1], self.nbytes, bool(inside[~good][0]))
        return targets

"""What a kernel prints. `printf` calls `vprintf`, with a format and the address of its packed arguments."""

import re
from collections.abc import Callable

import numpy as np

from ....core.ptx.program import Group, Symbol
from .batch import Batch, Lanes
from .memory import Region
from .operands import Action, Decoder
from .stops import Aborted

_FIELD = re.compile(rb"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|t|j)?([diouxXcspfFeEgGaA%])")
_BITS = {b"hh": 8, b"h": 16, None: 32}
_MOST_ASSERTIONS = 1024


class _Thread:
    """Memory as one thread sees it."""

    def __init__(self, batch: Batch, thread: int) -> None:
        self.batch, self.thread = batch, thread

    def _start(self, region: Region) -> int:
        return int(np.ravel(self.batch.copy_of(region, np.array([self.thread])))[0])

    def coordinates(self) -> tuple[int, ...]:
        """The x, y and z of the thread's block, and then those of the thread."""
        batch = self.batch
        block = batch.block_of[self.thread] + batch.place.first_block
        places = (block, batch.launch.grid), (batch.tid[self.thread], batch.launch.block)
        return tuple(int(n) for flat, shape in places for n in np.unravel_index(flat, shape, order="F"))

    def pointer(self, parameter: Symbol) -> int:
        region = self.batch.region(parameter)
        return int(region.words(8)[self._start(region) // 8])

    def _rest(self, address: int) -> tuple[Region | None, slice]:
        region = self.batch.addresses.find(address)
        if region is None or not 0 <= address - region.address < region.size:
            return None, slice(0)
        start = self._start(region)
        return region, slice(start + address - region.address, start + region.size)

    def text(self, address: int) -> bytes:
        region, rest = self._rest(address)
        return region.data[rest].tobytes().partition(b"\0")[0] if region else b"(null)"

    def arguments(self, address: int) -> Callable[[int], bytes]:
        """Gives the next one of a size. Each is aligned to its own."""
        (region, rest), at = self._rest(address), 0
        packed = region.data[rest].tobytes() if region else b""

        def take(size: int) -> bytes:
            nonlocal at
            at += -at % size + size
            if region and region.tags is not None and at <= len(packed):  # to print garbage is to use it
                self.batch.watcher.steered(region.tags[[(rest.start + at - size) // region.grain]])
            return packed[at - size : at].ljust(size, b"\0")

        return take


def _field(match: re.Match[bytes], take: Callable[[int], bytes], thread: _Thread) -> bytes:
    def whole(size: int, signed: bool = False) -> int:
        return int.from_bytes(take(size), "little", signed=signed)

    flags, width, precision, length, letter = match.groups()
    if letter == b"%":
        return b"%"
    width, precision = (b"%d" % whole(4, True) if each == b"*" else each for each in (width, precision))
    field = b"%" + flags + width
    exact = field if precision is None or precision.startswith(b"-") else field + b"." + precision
    if letter in b"aA":
        text = re.sub(r"\.?0*p", "p", np.frombuffer(take(8)).item().hex()).encode()
        return (field + b"s") % (text.upper() if letter == b"A" else text)
    if letter in b"fFeEgG":
        return (exact + letter) % np.frombuffer(take(8)).item()
    if letter == b"s":
        return (exact + letter) % thread.text(whole(8))
    if letter == b"p":
        return (field + b"s") % (b"%#x" % address if (address := whole(8)) else b"(nil)")
    if letter == b"c":
        return (field + letter) % (whole(4) % 256)
    bits = _BITS.get(length, 64)
    value = whole(max(bits // 8, 4)) % (1 << bits)
    return (exact + letter) % (value - (value >> bits - 1 << bits) if letter in b"di" else value)


def _passed(decoder: Decoder) -> list[Symbol]:
    passed = decoder.instruction.operands[-1]
    return [item for item in passed.items if isinstance(item, Symbol)] if isinstance(passed, Group) else []


def decode_assertion(decoder: Decoder) -> Action:
    symbols, line = _passed(decoder)[:4], decoder.instruction.line

    def printed(thread: _Thread) -> bytes:
        condition, file, number, function = map(thread.pointer, symbols)
        place = b"%s:%d: %s" % (thread.text(file), number % 2**32, thread.text(function))
        who = b"block: [%d,%d,%d], thread: [%d,%d,%d]" % tuple(thread.coordinates())
        return b"%s: %s Assertion `%s` failed.\n" % (place, who, thread.text(condition))

    def run(batch: Batch, lanes: Lanes) -> None:
        text = b"".join(printed(_Thread(batch, each)) for each in lanes.ids[:_MOST_ASSERTIONS].tolist())
        raise Aborted(f"The assertion on line {line} fails.", line, True, text)

    return run


def decode(decoder: Decoder) -> Action:
    symbols = _passed(decoder)

    def printed(thread: _Thread) -> bytes:
        form, values = map(thread.pointer, symbols)
        take = thread.arguments(values)
        return _FIELD.sub(lambda match: _field(match, take, thread), thread.text(form))

    def run(batch: Batch, lanes: Lanes) -> None:
        if batch.session.printed is not None:
            batch.session.printed += [printed(_Thread(batch, each)) for each in lanes.ids.tolist()]

    return run

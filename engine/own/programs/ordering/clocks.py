"""Vector clocks for streams and the host."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Stream:
    name: str
    """As a finding calls it."""
    blocking: bool = True
    """Whether it takes turns with the legacy default stream."""


LEGACY = Stream("the default stream")

Clock = Mapping[Stream, int]
"""A point in the program's work: for each stream, the number of its last operation that comes before."""


class Clocks:
    """All host threads share one clock, since their locks and joins cannot be seen."""

    def __init__(self) -> None:
        self._count = 0
        self._host: dict[Stream, int] = {}
        self._ends: dict[Stream, Clock] = {}
        """The end of each stream's queue. What the host has waited for is left out."""

    def _join(self, *clocks: Clock) -> Clock:
        joined: dict[Stream, int] = {}
        for clock in clocks:
            for stream, number in clock.items():
                if number > max(joined.get(stream, 0), self._host.get(stream, 0)):
                    joined[stream] = number
        return joined

    def end_of(self, stream: Stream) -> Clock:
        """The work that the host waits for if it synchronizes with the stream."""
        streams = [each for each in self._ends if each.blocking] if stream is LEGACY else [stream]
        return self._join(*(self._ends.get(each, {}) for each in streams))

    def everything(self) -> Clock:
        return self._join(*self._ends.values())

    def mark(self, stream: Stream, after: Clock | None = None) -> Clock:
        """Queues something that does no work, such as an event. Later work also comes `after` that clock."""
        legacy = self._ends.get(LEGACY, {}) if stream.blocking else {}
        self._ends[stream] = self._join(self.end_of(stream), legacy, after or {})
        return self._ends[stream]

    def queue(self, stream: Stream) -> tuple[int, Clock]:
        """Queues an operation. Returns its number, and the work that is sure to come before it."""
        before = self.mark(stream)
        self._count += 1
        self._ends[stream] = {**before, stream: self._count}
        return self._count, before

    def wait(self, clock: Clock) -> None:
        """The host has waited for this work, so it comes before all that is queued from now on."""
        self._host |= self._join(clock)
        self._ends = {stream: left for stream, end in self._ends.items() if (left := self._join(end))}

    def is_done(self, clock: Clock) -> bool:
        """Whether the host has waited for all of this work."""
        return not self._join(clock)

    def last_done(self, stream: Stream) -> int:
        return self._host.get(stream, 0)

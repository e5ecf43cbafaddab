"""Vector clocks for streams and the host."""

from collections.abc import Hashable, Mapping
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
    """Knows which work each host thread has waited for.

    The threads' own locks and joins cannot be seen. So work is over for all of them only once the thread that
    queued it has waited for it. Until then, a wait counts for the thread that made it.
    """

    def __init__(self) -> None:
        self._count = 0
        self._host: dict[Stream, int] = {}
        """The work that is over for all threads."""
        self._waited: dict[Hashable, Clock] = {}
        """The further work that each thread has waited for."""
        self._queued: dict[Stream, dict[Hashable, int]] = {}
        """For each stream, the last operation of each thread that has not waited for it."""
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

    def queue(self, stream: Stream, thread: Hashable) -> tuple[int, Clock]:
        """Queues an operation. Returns its number, and the work that is sure to come before it."""
        before = self.mark(stream, self._waited.get(thread))
        self._count += 1
        self._queued.setdefault(stream, {})[thread] = self._count
        self._ends[stream] = {**before, stream: self._count}
        return self._count, before

    def wait(self, clock: Clock, thread: Hashable) -> None:
        """The thread has waited for this work, so it comes before all that the thread queues from now on."""
        self._waited[thread] = self._join(self._waited.get(thread, {}), clock)
        for stream, number in self._join(clock).items():
            queued = self._queued[stream]
            if all(self.is_done({stream: min(number, last)}, each) for each, last in queued.items()):
                self._host[stream] = number
                self._queued[stream] = {each: last for each, last in queued.items() if last > number}
        self._waited = {each: left for each, end in self._waited.items() if (left := self._join(end))}
        self._ends = {stream: left for stream, end in self._ends.items() if (left := self._join(end))}

    def is_done(self, clock: Clock, thread: Hashable) -> bool:
        """Whether this thread can be sure that all of this work is over."""
        waited = self._waited.get(thread, {})
        return all(number <= waited.get(stream, 0) for stream, number in self._join(clock).items())

    def is_done_for_any(self, clock: Clock) -> bool:
        """Whether some thread has waited for all of this work."""
        return not self._join(clock) or any(self.is_done(clock, thread) for thread in self._waited)

"""One launch of a program: its checked run, and trials of it that change nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, reduce

from ....core.trace.data import Array, Events
from ....core.trace.hazards import Hazard, Narrowing, Race
from ..checks import Checks
from ..checks.bounds import BoundsCheck
from ..checks.convergence import ConvergenceCheck
from ..checks.evidence import Evidence
from ..machine.graph import Forgetful
from ..machine.launches import run_launches
from ..machine.stops import OutOfTime, OverLimit, Stopped
from ..machine.watcher import Watcher
from .casts import is_meant
from .garbage import GarbageRead, excuse_padding, garbage_reads
from .session import Contents, HeapSession, Work
from .usage import Argument, UsageCheck, Use


class Ran:
    """A launch that has run, which the constructor does. Any trial of it must come before `finish`."""

    def __init__(self, work: Work) -> None:
        self.work, self._session = work, HeapSession(work)
        checks = Checks(self._session)
        evidence = checks.evidence
        self.stop: Stopped | None = run_launches(
            self._session,
            lambda batch: (*checks.watchers(batch), UsageCheck(batch, evidence, self._session.uses)),
        )
        self.garbage: list[GarbageRead] = []
        self.followed = not isinstance(self.stop, OverLimit) or isinstance(self.stop, OutOfTime)
        """If not, it was too large: only its bounds and barriers were checked to the end."""
        if not self.stop:
            excuse_padding(self._session, evidence)
            checks.audit(None, None)
            self.garbage = list(garbage_reads(self._session, evidence))
        hazards = checks.hazards()
        if not self.followed:
            evidence = self._run_lightly()
            hazards = (*evidence.hazards(), *(each for each in hazards if isinstance(each, Race)))
        self.shared_needed = evidence.shared_need.nbytes
        self.hazards: tuple[Hazard, ...] = tuple(
            reduce(lambda hazard, use: use.renumbered(hazard), self.uses, hazard)
            for hazard in hazards
            if not (
                isinstance(hazard, Narrowing)
                and is_meant(hazard, work.kernel, self._session.plan.dtype, self.arguments)
            )
        )

    def _run_lightly(self) -> Evidence:
        for use in self.uses:
            use.region.data[:] = use.before
        self._session.graph.ticks.clear()
        self._session = session = HeapSession(self.work)
        session.graph = Forgetful()
        evidence = Evidence(session.plan, session.graph)
        self.stop = run_launches(
            session,
            lambda batch: (
                BoundsCheck(batch, evidence),
                ConvergenceCheck(batch, evidence),
                UsageCheck(batch, evidence, session.uses),
            ),
        )
        return evidence

    @property
    def uses(self) -> Collection[Use]:
        return self._session.uses.values()

    @property
    def printed(self) -> bytes:
        return b"".join(self._session.printed or ())

    @cached_property
    def depth(self) -> int:
        return self._session.graph.depth() + 1

    @cached_property
    def arguments(self) -> list[Argument]:
        return [argument for use in self.uses for argument in use.arguments()]

    @cached_property
    def inputs(self) -> list[Argument]:
        """The arguments that it takes numbers from. One cell that it adds to is a result."""
        return [each for each in self.arguments if each.reads > bool(each.writes)]

    def trial(
        self, changed: Contents | None = None, block: int | None = None, watchers: Sequence[Watcher] = ()
    ) -> tuple[HeapSession, Stopped | None]:
        """Runs it again, on a copy of what it found. Only with a `block` to show is its graph kept."""
        contents = {use.allocation: use.before for use in self.uses} | {**(changed or {})}
        session = HeapSession(self.work, contents, block, [each.use.name for each in self.inputs])
        if block is None:
            session.graph = Forgetful()
        return session, run_launches(session, lambda batch: watchers)

    def on(self, changed: Contents) -> Contents | None:
        """What it leaves if some allocations hold other bytes. None if it does not finish."""
        session, stop = self.trial(changed)
        return None if stop else {use.allocation: region.data for region, use in session.uses.items()}

    def events(self, block: int) -> tuple[tuple[Array, ...], Events]:
        """One block's arrays and events, with offsets that count from the kernel's own pointers."""
        session, _ = self.trial(block=block)
        arrays, events = list(session.events.arrays()), session.events.events()
        for index, region in enumerate(session.events.regions):
            if use := session.uses.get(region):
                events.offset[events.array == index] -= use.start
                arrays[index] = replace(arrays[index], nbytes=max(use.bounds.stop - use.start, 0))
        return tuple(arrays), events

    def finish(self) -> None:
        """What it wrote now counts as written, and the host can see it."""
        for use in self.uses:
            if use.is_written:
                use.allocation.mark(use.written, use.cell, 0, use.touched)
            if use.is_written or not use.allocation.is_registered:
                use.allocation.push()

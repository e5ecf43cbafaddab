"""One launch of a program: its checked run, and trials of it that change nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, reduce

from ....core.geometry import SECTOR, Dim3
from ....core.ptx.order import has_releases
from ....core.ptx.parser import parse
from ....core.trace.data import Array, Events
from ....core.trace.hazards import Hazard, Narrowing, Race
from ..casts import is_meant
from ..checks import Checks
from ..checks.evidence import Evidence
from ..checks.hidden_faults import checking_build
from ..machine.graph import Forgetful
from ..machine.launches import Watchers, run_launches
from ..machine.stops import Stopped, TooLarge
from ..machine.suspects_only import SuspectsOnly
from ..machine.watcher import Watcher
from ..schedule import Schedule
from .garbage import GarbageRead, excuse_padding, excuse_unfollowed, garbage_reads
from .session import Contents, HeapSession, LaunchWork
from .usage import LaunchArgument, UsageCheck, Use

_MOST_NODES, _MOST_TICKS = 1 << 27, 1 << 17
"""Past either of these, a launch is run again with no graph of its values."""


class Ran:
    """A launch that has run, which the constructor does. Any trial of it must come before `finish`."""

    def __init__(self, work: LaunchWork) -> None:
        self.work, self._session = work, HeapSession(work)
        self._session.most_nodes, self._session.most_ticks = _MOST_NODES, _MOST_TICKS
        checks = Checks(self._session)
        self.stop: Stopped | None = self._run(checks.watchers, checks.evidence)
        self.garbage: list[GarbageRead] = []
        self.followed = not isinstance(self.stop, TooLarge)
        """Whether the graph of its values was kept. The checks for hazards are made in any case."""
        if not self.followed:
            checks = self._run_without_graph()
        elif not self.stop:
            excuse_padding(self._session, checks.evidence)
            checks.audit(None, None)
            self.garbage = list(garbage_reads(self._session, checks.evidence))
        if work.kernel.checking_ptx and not self.stop:
            before = {use.allocation: use.before for use in self.uses}
            checks.look_for_hidden_faults(
                HeapSession(replace(work, kernel=checking_build(work.kernel)), before)
            )
        hazards, evidence = checks.hazards(), checks.evidence
        self.unchecked = evidence.unchecked
        """Why a check for hazards could not be finished, if one could not."""
        if not (self.stop or hazards) and has_releases(parse(work.kernel.ptx, work.kernel.entry)):
            hazards = self._races_in_reverse()
        self.shared_needed = evidence.shared_need.nbytes
        self.hazards: tuple[Hazard, ...] = tuple(
            reduce(lambda hazard, use: use.renumbered(hazard), self.uses, hazard)
            for hazard in hazards
            if not (
                isinstance(hazard, Narrowing)
                and is_meant(
                    hazard,
                    work.kernel,
                    self._session.plan.dtype,
                    max((each.reads for each in self.arguments), default=0),
                    max((each.writes for each in self.arguments), default=0),
                )
            )
        )

    def _run(self, watchers: Watchers, evidence: Evidence) -> Stopped | None:
        uses = self._session.uses
        return run_launches(
            self._session, lambda batch: (*watchers(batch), UsageCheck(batch, evidence, uses))
        )

    def _run_without_graph(self) -> Checks:
        for use in self.uses:
            if use.is_written:
                use.region.data[:] = use.before
        self._session.graph.ticks.clear()
        self._session = session = HeapSession(self.work)
        session.graph, session.hurries = SuspectsOnly(), True
        checks = Checks(session)
        self.stop = self._run(checks.hazard_watchers, checks.evidence)
        if not self.stop:
            checks.audit(None, None)
            excuse_unfollowed(session, checks.evidence)
        return checks

    def _races_in_reverse(self) -> tuple[Hazard, ...]:
        """A kernel that takes its highest block for the last to finish races only if another one is."""
        session = HeapSession(self.work, {use.allocation: use.before for use in self.uses})
        session.schedule = Schedule("warps-reversed")
        if not self.followed:
            session.graph, session.hurries = SuspectsOnly(), True
        checks = Checks(session)
        if not (stop := run_launches(session, checks.hazard_watchers)):
            checks.audit(None, None)
        if why := stop or checks.evidence.unchecked:
            self.unchecked = f"It was also run with its last block first. {why}"
        return tuple(hazard for hazard in checks.hazards() if isinstance(hazard, Race))

    @property
    def uses(self) -> Collection[Use]:
        return self._session.uses.values()

    @property
    def printed(self) -> bytes:
        return b"".join(self._session.printed or ())

    @cached_property
    def depth(self) -> int:
        """The longest chain of arithmetic. With no graph, the longest that its inputs could make."""
        if not self.followed:
            return max((each.reads for each in self.arguments), default=0) + 1
        return self._session.graph.depth() + 1

    @cached_property
    def arguments(self) -> list[LaunchArgument]:
        return [argument for use in self.uses for argument in use.arguments()]

    @cached_property
    def inputs(self) -> list[LaunchArgument]:
        """The arguments that it takes numbers from. One cell that it adds to is a result."""
        return [each for each in self.arguments if each.reads > bool(each.writes)]

    def trial(
        self, changed: Contents | None = None, block: int | None = None, watchers: Sequence[Watcher] = ()
    ) -> tuple[HeapSession, Stopped | None]:
        """Runs it again, on a copy of what it found. Only with a `block` to show is its graph kept."""
        contents = {use.allocation: use.before for use in self.uses} | {**(changed or {})}
        session = HeapSession(self.work, contents, block, [each.use.name for each in self.inputs])
        if block is None:
            session.graph, session.hurries = Forgetful(), True
        return session, run_launches(session, lambda batch: watchers)

    def session_with(self, grid: Dim3) -> HeapSession:
        """A session for a trial with this grid, on a copy of what the launch found."""
        work = replace(self.work, geometry=replace(self.work.geometry, grid=grid))
        return HeapSession(work, {use.allocation: use.before for use in self.uses})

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
                nbytes = max(use.bounds.stop - use.start, 0)
                arrays[index] = replace(arrays[index], nbytes=nbytes, skew=use.start % SECTOR)
                if (view := use.views.get(use.name)) and view.shape and view.is_in_c_order:
                    arrays[index] = replace(arrays[index], shape=view.shape)
            else:
                shape = self.work.kernel.facts.shared_shapes.get(region.name, ())
                arrays[index] = replace(arrays[index], shape=shape)
        return tuple(arrays), events

    def finish(self) -> None:
        """What it wrote now counts as written, and the host can see it."""
        for use in self.uses:
            if use.is_written:
                use.allocation.mark(use.written, use.cell, 0, use.touched)
            if use.is_written or not use.allocation.is_registered:
                use.allocation.push()

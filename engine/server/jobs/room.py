"""The queue. Quick and long jobs have lanes of their own, so that a huge run holds up no small one."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import psutil

from ...core.errors import LabError, WorkerError
from ...core.worker import GIGABYTE, Worker
from .cache import ByteCache
from .request import JobRequest, pack, perform, unpack, warm

_CORES = os.cpu_count() or 2
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    quick_lanes: int = min(max(_CORES // 2, 2), 4)
    long_lanes: int = min(max(_CORES // 4, 2), 3)
    quick_seconds: float = 2.0
    """A job that has run for this long counts as long."""
    grace: float = 1.0
    """How long a job outlives its last ticket: a page that reruns asks for it again at once."""
    seconds: float = 600.0
    memory: int = 4 * GIGABYTE
    cache_bytes: int = 128 * 2**20


@dataclass(frozen=True)
class Status:
    ahead: int | None
    """How many jobs wait before this one; None once it runs."""
    fraction: float = 0.0
    text: str = ""


@dataclass(eq=False)
class _Job:
    key: bytes
    request: JobRequest
    tickets: int = 0
    abandoned: float = 0.0
    """When its last ticket was handed back."""
    started: tuple[float, float] | None = None
    long: bool = False
    reports: bool = False
    fraction: float = 0.0
    text: str = ""
    outcome: bytes = b""
    done: threading.Event = field(default_factory=threading.Event)


class _Interrupted(Exception):
    """The job leaves its lane unfinished. It goes back in the queue if anybody wants it."""


class _Demoted(_Interrupted):
    """The job leaves its lane unfinished, and goes into the queue for long jobs."""


def _clocks(worker: Worker) -> tuple[float, float]:
    """The time, and the processor time that the worker has used."""
    try:
        return time.monotonic(), sum(psutil.Process(worker.pid).cpu_times()[:2]) if worker.pid else 0.0
    except psutil.Error:
        return time.monotonic(), 0.0


class Ticket:
    """One caller's claim on a job."""

    def __init__(self, job: _Job, status: Callable[[_Job], Status]) -> None:
        self._job, self._status = job, status

    def wait(self, seconds: float | None = None) -> bool:
        return self._job.done.wait(seconds)

    @property
    def status(self) -> Status:
        return self._status(self._job)

    def result(self) -> Any:
        """The caller's own copy of what the function returned; or its LabError, raised."""
        self.wait()
        return unpack(self._job.outcome)


class Room:
    """The queue and its workers. A session waits for one job at a time, so nobody can fill the queue."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits = limits or Limits()
        self.cache = ByteCache(limits.cache_bytes)
        lanes = limits.quick_lanes + limits.long_lanes
        self.workers = tuple(Worker("run", limits.memory, warm) for _ in range(lanes))
        self._idle = list(self.workers)
        """A stack: someone alone always gets the same warm process, and the others never start."""
        self._jobs: dict[bytes, _Job] = {}
        """Unfinished jobs, oldest first."""
        self._running: set[_Job] = set()
        self._lock = threading.Lock()

    @contextmanager
    def ask(self, request: JobRequest) -> Iterator[Ticket]:
        """A ticket for the request's outcome. A job is cancelled soon after its last ticket is left."""
        key = request.key()
        with self._lock:
            job = self._jobs.get(key) or _Job(key, request)
            job.tickets += 1
            if (outcome := self.cache.get(key)) is not None:
                job.outcome = outcome
                job.done.set()
            else:
                self._jobs[key] = job
                self._dispatch()
        try:
            yield Ticket(job, self._status)
        finally:
            with self._lock:
                job.tickets -= 1
                job.abandoned = time.monotonic()

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()

    def _status(self, job: _Job) -> Status:
        with self._lock:
            line = self._waiting(job.long)
            return Status(line.index(job) if job in line else None, job.fraction, job.text)

    def _waiting(self, long: bool) -> list[_Job]:
        return [j for j in self._jobs.values() if j.tickets and j.long == long and j not in self._running]

    def _free_lanes(self, long: bool) -> int:
        lanes = self.limits.long_lanes if long else self.limits.quick_lanes
        return lanes - sum(job.long == long for job in self._running)

    def _unwanted(self, job: _Job, grace: float) -> bool:
        return not job.tickets and time.monotonic() - job.abandoned > grace

    def _dispatch(self) -> None:
        for job in list(self._jobs.values()):
            if job not in self._running and self._unwanted(job, self.limits.grace):
                del self._jobs[job.key]
        for long in (False, True):
            for job in self._waiting(long)[: self._free_lanes(long)]:
                self._running.add(job)
                job.started, job.fraction, job.text = None, 0.0, ""
                threading.Thread(target=self._run, args=(job, self._idle.pop()), daemon=True).start()

    def _supervise(self, job: _Job, worker: Worker) -> None:
        """Move a slow job to a long lane, or stop an unwanted one. It is called often while the job runs."""
        now, quick = _clocks(worker), self.limits.quick_seconds
        with self._lock:
            job.started = job.started or now
            age, work = now[0] - job.started[0], now[1] - job.started[1]
            crowded = bool(self._waiting(job.long))
            # A job that reports no progress can be stopped only with its process, which costs a second.
            stoppable = job.reports or age > quick
            if stoppable and self._unwanted(job, self.limits.grace / (5 if crowded else 1)):
                raise _Interrupted
            if job.long or age < quick:
                return
            if self._free_lanes(long=True):
                job.long = True
                self._dispatch()
            # On a busy machine every job is slow, and starting them all over would only make it busier.
            elif crowded and (work > quick * (2 if job.fraction > 0.5 else 1) or age > 5 * quick):
                raise _Demoted

    def _run(self, job: _Job, worker: Worker) -> None:
        def progress(fraction: float, text: str = "") -> None:
            job.reports, job.fraction, job.text = True, min(max(0.0, fraction), 1.0), text

        outcome, keep, long = None, False, False
        try:
            outcome = worker.call(
                perform,
                job.request,
                seconds=self.limits.seconds,
                progress=progress,
                heartbeat=lambda: self._supervise(job, worker),
            )
            keep = True
        except _Interrupted as interruption:
            long = isinstance(interruption, _Demoted)
        except Exception as error:
            failure = error if isinstance(error, LabError) else WorkerError(f"The run failed: {error!r}")
            for note in getattr(error, "__notes__", ()):
                _log.error("A run failed through a fault in Reduction Lab. Please report it:\n%s", note)
            outcome = pack(failure)
        with self._lock:
            self._running.remove(job)
            self._idle.append(worker)
            job.long |= long
            if outcome is not None:
                del self._jobs[job.key]
                job.outcome = outcome
                if keep:
                    self.cache.put(job.key, outcome)
                job.done.set()
            self._dispatch()

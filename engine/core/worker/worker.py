"""A warm process that runs one function at a time, under limits, and is replaced when it dies."""

import atexit
import contextlib
import math
import pickle
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from ..errors import LimitError, WorkerError
from .channel import TICK, MessageKind
from .child import inside, uplink
from .process import Process
from .relay import Reply

T = TypeVar("T")

START_SECONDS = 120.0
"""The time allowed for starting and warming a process. It does not count against a job's deadline."""
CANCEL_SECONDS = 0.5
"""How long a cancelled job has to stop by itself, which keeps the process warm."""
PATIENCE = 10
"""Where a limit counts processor time, a job is also stopped after this many times as long on the clock."""

_shared: dict[str, "Worker"] = {}


class _Died(Exception):
    def __init__(self, blameless: bool, how: str) -> None:
        self.blameless, self.how = blameless, how


class Worker:
    """A process that starts with its first job. Threads may share it, and are served in turn.

    `memory` limits its resident bytes. `warm` runs first in each new process; a worker that has one is
    replaced as soon as it is lost, not when it is next needed. If it `computes`, a job's `seconds` are of
    processor time, so that a busy machine makes it slow but does not make it fail.
    """

    def __init__(
        self,
        name: str,
        memory: int | None = None,
        warm: Callable[[], object] | None = None,
        computes: bool = False,
    ):
        self.name, self.memory, self.warm, self.computes = name, memory, warm, computes
        self._process: Process | None = None
        self._warming = False
        self._line: deque[object] = deque()
        self._changed = threading.Condition()
        atexit.register(self.stop)

    @staticmethod
    def shared(
        name: str, memory: int | None = None, warm: Callable[[], object] | None = None, computes: bool = False
    ) -> "Worker":
        """The app's one worker of this name. A job that calls it reaches the same process as its parent."""
        return _shared.get(name) or _shared.setdefault(name, Worker(name, memory, warm, computes))

    def unshare(self) -> None:
        """In a job's process: from now on it has one of these to itself, and waits for no other job."""
        _shared.pop(self.name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Worker.shared, (self.name, self.memory, self.warm, self.computes)

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and process.alive else None

    @property
    def load(self) -> int:
        """How many calls are running or waiting."""
        return len(self._line)

    def start(self) -> None:
        """Begin to warm up now, without waiting for it."""
        with self._changed:
            if not self._line and not (uplink() and self._is_shared):
                self._running()

    def stop(self) -> None:
        """End the process, and any call that is running in it. A later call starts another."""
        process, self._process = self._process, None
        if process:
            process.end()

    def call(
        self,
        function: Callable[..., T],
        /,
        *args: Any,
        seconds: float | None = 60.0,
        progress: Callable[..., object] | None = None,
        heartbeat: Callable[[], object] | None = None,
        **kwargs: Any,
    ) -> T:
        """`function(*args, **kwargs)` in the process. It must be importable, and its values picklable.

        With `progress`, the function gets a keyword argument of that name, whose calls arrive here, in
        the caller's thread. `heartbeat` is called many times a second, in the queue too. Either may raise
        to cancel. A LabError of the job is raised again here; any other failure is a WorkerError, as is a
        missed deadline, and too much memory is a LimitError.
        """
        if self._is_shared and inside() == self.name:
            return function(*args, **kwargs, **({"progress": progress} if progress else {}))
        job = pickle.dumps(
            (function, args, kwargs, self._on_the_clock(seconds), progress is not None),
            pickle.HIGHEST_PROTOCOL,
        )
        kind, body = self._submit(
            job, seconds, lambda body: progress and progress(*pickle.loads(body)), heartbeat or _nothing
        )
        if kind == MessageKind.ERROR:
            raise pickle.loads(body)
        return pickle.loads(body)

    def _on_the_clock(self, seconds: float | None) -> float | None:
        return seconds * PATIENCE if seconds and self.computes else seconds

    @property
    def _is_shared(self) -> bool:
        return _shared.get(self.name) is self

    def _submit(
        self,
        job: bytes,
        seconds: float | None,
        progress: Callable[[bytes], object],
        heartbeat: Callable[[], object],
    ) -> Reply:
        if self._is_shared and (parent := uplink()):
            return parent.call(partial(self._submit, job, seconds), progress, heartbeat)
        with self._turn(heartbeat):
            for _ in range(2):
                try:
                    return self._attempt(job, seconds, progress, heartbeat)
                except _Died as death:
                    how = death.how
                    if not death.blameless:
                        break
        raise WorkerError(f"The worker process ({self.name}) died: {how}. The next run gets a new one.")

    @contextlib.contextmanager
    def _turn(self, heartbeat: Callable[[], object]) -> Iterator[None]:
        ticket = object()
        try:
            with self._changed:
                self._line.append(ticket)
            while True:
                with self._changed:
                    if self._changed.wait_for(lambda: self._line[0] is ticket, TICK):
                        break
                heartbeat()
            yield
        finally:
            with self._changed:
                self._line.remove(ticket)
                self._changed.notify_all()

    def _running(self) -> Process:
        if self._process and self._process.alive:
            return self._process
        self.stop()
        try:
            process = self._process = Process(self.name)
        except OSError as error:
            raise WorkerError(f"The worker process ({self.name}) could not start: {error}") from None
        self._warming = self.warm is not None
        if self._warming:
            process.send(MessageKind.JOB, pickle.dumps((self.warm, (), {}, START_SECONDS, False)))
        return process

    def _replace(self) -> None:
        self.stop()
        if self.warm:
            self._running()

    def _attempt(
        self,
        job: bytes,
        seconds: float | None,
        progress: Callable[[bytes], object],
        heartbeat: Callable[[], object],
    ) -> Reply:
        process = self._running()
        if self._warming:
            # If warming fails, the job meets the same fault and reports it in its own words.
            self._warming = False
            self._await(process, START_SECONDS, _nothing, _nothing)
            if self._process is not process:
                raise _Died(True, "it could not warm up")
        process.clear_log()
        process.send(MessageKind.JOB, job)
        return self._await(process, seconds, progress, heartbeat)

    def _await(
        self,
        process: Process,
        seconds: float | None,
        progress: Callable[[bytes], object],
        heartbeat: Callable[[], object],
    ) -> Reply:
        """The job's last message. However this ends, the process is then idle or replaced."""
        deadline, next_look = time.monotonic() + START_SECONDS, 0.0
        started = retired = idle = False
        budget = math.inf
        try:
            while True:
                kind, body = _next(process, TICK)
                if kind in (MessageKind.RESULT, MessageKind.ERROR):
                    # What earlier jobs leaked must not count against the next one.
                    idle = not retired and process.memory < 0.6 * (self.memory or math.inf)
                    return kind, body
                if kind == MessageKind.CLOSED:
                    outside, how = process.death()
                    if self._process is not process:
                        raise WorkerError(f"The {self.name} was stopped.")
                    raise _Died(outside or not started, how)
                if kind == MessageKind.STARTED:
                    started, patience = True, self._on_the_clock(seconds)
                    deadline = math.inf if patience is None else time.monotonic() + patience
                    budget = process.processor_seconds + seconds if seconds and self.computes else math.inf
                retired |= kind == MessageKind.RETIRED
                look = time.monotonic() >= next_look
                if look:
                    next_look = time.monotonic() + TICK
                    self._enforce(process, deadline, budget, seconds if started else START_SECONDS)
                try:
                    if kind == MessageKind.PROGRESS:
                        progress(body)
                    if look:
                        heartbeat()
                except BaseException:
                    idle = _cancel(process) and not retired
                    raise
        finally:
            if not idle and self._process is process:
                self._replace()

    def _enforce(self, process: Process, deadline: float, budget: float, seconds: float | None) -> None:
        if time.monotonic() > deadline or process.processor_seconds > budget:
            raise WorkerError(f"The {self.name} did not finish within {seconds:g} s, and was stopped.")
        if self.memory and process.memory > self.memory:
            raise LimitError(
                f"The {self.name} needed more than {self.memory / 2**30:.2g} GB of memory, and was stopped."
            )


def _nothing(*_: object) -> None:
    pass


def _next(process: Process, seconds: float) -> tuple[MessageKind | None, bytes]:
    try:
        return process.messages.get(timeout=seconds)
    except queue.Empty:
        return None, b""


def _cancel(process: Process) -> bool:
    """Cancel the running job. Returns whether it stopped in time, and left the process fit for another."""
    process.send(MessageKind.CANCEL)
    deadline = time.monotonic() + CANCEL_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        kind, _ = _next(process, left)
        if kind not in (MessageKind.STARTED, MessageKind.PROGRESS):
            return kind in (MessageKind.RESULT, MessageKind.ERROR)
    return False

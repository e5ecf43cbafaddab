"""A job's calls to a shared worker go through the job's parent, so that an app has one of each."""

import contextlib
import itertools
import pickle
import queue
import threading
from collections.abc import Callable

from ..errors import LabError
from .channel import TICK, MessageKind

Reply = tuple[MessageKind, bytes]
Submit = Callable[[Callable[[bytes], object], Callable[[], object]], Reply]
"""A job bound to its worker. It takes the callbacks for progress and heartbeat."""


class Cancelled(BaseException):
    """The caller has cancelled the job. This is no Exception, so the job's own handlers let it pass."""


class Uplink:
    """The relay's end in the job's process."""

    def __init__(self, reply: Callable[[MessageKind, object], None], cancelled: threading.Event) -> None:
        self._reply, self._cancelled = reply, cancelled
        self._numbers = itertools.count()
        self._open: dict[int, queue.SimpleQueue[Reply]] = {}

    def deliver(self, message: bytes) -> None:
        number, kind, body = pickle.loads(message)
        if answers := self._open.get(number):
            answers.put((kind, body))

    def call(
        self, submit: Submit, progress: Callable[[bytes], object], heartbeat: Callable[[], object]
    ) -> Reply:
        number = next(self._numbers)
        answers = self._open[number] = queue.SimpleQueue()
        self._reply(MessageKind.CALL, (number, submit))
        try:
            while not self._cancelled.is_set():
                heartbeat()
                try:
                    kind, body = answers.get(timeout=TICK)
                except queue.Empty:
                    continue
                if kind != MessageKind.PROGRESS:
                    return kind, body
                progress(body)
            raise Cancelled
        finally:
            del self._open[number]
            self._reply(MessageKind.HANG_UP, number)


class Switchboard:
    """The relay's end in the parent, with a thread for each call that is open."""

    def __init__(self, send: Callable[[MessageKind, bytes], None]) -> None:
        self._send = send
        self._open: set[int] = set()

    def connect(self, message: bytes) -> None:
        number, submit = pickle.loads(message)
        self._open.add(number)
        threading.Thread(target=self._serve, args=(number, submit), daemon=True).start()

    def hang_up(self, message: bytes) -> None:
        self._open.discard(pickle.loads(message))

    def close(self) -> None:
        self._open.clear()

    def _serve(self, number: int, submit: Submit) -> None:
        def answer(kind: MessageKind, body: bytes) -> None:
            self._send(MessageKind.ANSWER, pickle.dumps((number, kind, body), pickle.HIGHEST_PROTOCOL))

        def heartbeat() -> None:
            if number not in self._open:
                raise Cancelled

        with contextlib.suppress(Cancelled):
            try:
                answer(*submit(lambda body: answer(MessageKind.PROGRESS, body), heartbeat))
            except LabError as error:
                answer(MessageKind.ERROR, pickle.dumps(error))

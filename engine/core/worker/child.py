"""The worker's side: take a job, run it, reply."""

import faulthandler
import os
import pickle
import queue
import threading
import traceback
from typing import IO, Any

from ..errors import LabError, LimitError, WorkerError
from .channel import GREETING, MessageKind, receive, send
from .relay import Cancelled, Uplink

ORPHAN_GRACE = 5.0
"""Seconds past its deadline at which a job ends itself, in case no parent is left to end it."""

_name = ""
_retired = threading.Event()
_uplink: Uplink | None = None


def inside() -> str:
    """The name of the worker that this process is; empty in any other process."""
    return _name


def uplink() -> Uplink | None:
    return _uplink


def retire() -> None:
    """From a job: this process is unfit for more work. The job's result still counts."""
    _retired.set()


def serve(name: str, jobs: IO[bytes], replies: IO[bytes]) -> None:
    global _name, _uplink
    _name = name
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    cancelled = threading.Event()
    sending = threading.Lock()

    def listen() -> None:
        while (message := receive(jobs))[0] != MessageKind.CLOSED:
            if message[0] == MessageKind.CANCEL:
                cancelled.set()
            elif message[0] == MessageKind.ANSWER:
                calls.deliver(message[1])
            else:
                cancelled.clear()
                waiting.put(message[1])
            del message
        os._exit(0)

    def reply(kind: MessageKind, value: object = None) -> None:
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with sending:
            send(replies, kind, body)

    def progress(*values: Any) -> None:
        if cancelled.is_set():
            raise Cancelled
        reply(MessageKind.PROGRESS, values)

    def run_next() -> None:
        try:
            function, args, kwargs, seconds, reports = pickle.loads(waiting.get())
            reply(MessageKind.STARTED)
            if seconds is not None:
                # Unlike `listen`, this watchdog needs no GIL, which a stuck job may never release.
                faulthandler.dump_traceback_later(seconds + ORPHAN_GRACE, exit=True)
            result = function(*args, **kwargs, **({"progress": progress} if reports else {}))
            finish(MessageKind.RESULT, result)
        except BaseException as error:
            finish(MessageKind.ERROR, _for_the_user(error))

    def finish(kind: MessageKind, value: object) -> None:
        faulthandler.cancel_dump_traceback_later()
        if _retired.is_set():
            reply(MessageKind.RETIRED)
        reply(kind, value)

    _uplink = calls = Uplink(reply, cancelled)
    threading.Thread(target=listen, daemon=True).start()
    replies.write(GREETING)
    reply(MessageKind.READY, os.getpid())
    while True:
        run_next()


def _for_the_user(error: BaseException) -> LabError:
    if isinstance(error, LabError):
        return error
    if isinstance(error, MemoryError):
        return LimitError("There is not enough memory for this. Choose a smaller size.")
    failure = WorkerError(f"The worker ({_name}) failed with {type(error).__name__}: {str(error)[:500]}")
    failure.add_note("".join(traceback.format_exception(error)))
    return failure

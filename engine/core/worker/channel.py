"""Messages over a pipe: a kind, a length, and that many bytes."""

import struct
from enum import IntEnum
from typing import IO

GREETING = b"reduction-lab worker\n"
"""Ends whatever the interpreter printed before the worker took its standard output away."""

TICK = 0.05
"""Seconds between looks at the clock, the memory and the caller's wish to cancel."""

_HEADER = struct.Struct("<BQ")


class MessageKind(IntEnum):
    JOB = 0
    CANCEL = 1
    READY = 2
    STARTED = 3
    PROGRESS = 4
    RETIRED = 5
    RESULT = 6
    ERROR = 7
    CALL = 8
    ANSWER = 9
    HANG_UP = 10
    CLOSED = 11
    """Never sent: what `receive` gives when the other side has gone."""


def send(pipe: IO[bytes], kind: MessageKind, body: bytes = b"") -> None:
    pipe.write(_HEADER.pack(kind, len(body)))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[MessageKind, bytes]:
    header = pipe.read(_HEADER.size)
    if len(header) < _HEADER.size:
        return MessageKind.CLOSED, b""
    kind, length = _HEADER.unpack(header)
    body = pipe.read(length)
    return (MessageKind(kind), body) if len(body) == length else (MessageKind.CLOSED, b"")

"""The running program: the calls that stand_in.cpp sends, their answers, and the program's memory."""

import ctypes
import os
import socket
import struct
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

_REQUEST, _REPLY = struct.Struct("96s2Q16Q96Q"), struct.Struct("7Q")
_CLOSE_ON_EXEC = 1


@dataclass(frozen=True)
class RuntimeRequest:
    name: str
    process: int
    thread: int
    words: Sequence[int]
    frames: Sequence[int]
    """Return addresses, innermost first."""


class Facts(NamedTuple):
    """What the stand-in tells as it starts: addresses in the program, and the sizes of three structs."""

    base: int
    stdout: int
    stderr: int
    fwrite: int
    malloc: int
    free: int
    mmap: int
    mprotect: int
    abort_with: int
    passages: int
    watched: int
    can_step: int
    properties_bytes: int
    function_attributes_bytes: int
    pointer_attributes_bytes: int


class BadAddress(Exception):
    """The program has no memory there."""

    def __init__(self, address: int) -> None:
        self.address = address


class ProcessEnded(Exception):
    """The program has exited, or has been killed."""


def _file_in_memory() -> int:
    """Through the C library, because conda's Python is built without `os.memfd_create`."""
    if (descriptor := ctypes.CDLL(None, use_errno=True).memfd_create(b"reduction-lab", _CLOSE_ON_EXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class Process:
    can_protect = True

    def __init__(self, executable: Path, arguments: Sequence[str]) -> None:
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.shared_file = _file_in_memory()
        """The descriptor, here and in the program, of a file in memory that both can map."""
        with theirs:
            self._child = subprocess.Popen(
                arguments,
                executable=executable,
                env={**os.environ, "REDUCTION_LAB_CHANNEL": str(theirs.fileno())},
                pass_fds=(theirs.fileno(), self.shared_file),
            )
        self.id = self._child.pid
        self.before_transfer: Callable[[range], None] = lambda addresses: None
        """Is told which of the program's bytes are about to be read or written from outside."""

    @property
    def can_step(self) -> bool:
        return bool(self.facts.can_step)

    def protect(self, address: int, nbytes: int, rights: int) -> bool:
        """Returns whether it worked."""
        return not self.invoke(self.facts.mprotect, address, nbytes, rights) % 2**32

    def serve(self, answer: Callable[[RuntimeRequest], int]) -> int:
        """Answer its calls until it ends. Gives its exit status, or minus the signal that ended it."""
        self._answer = answer
        # A program that waits for an answer leaves once the channel is closed.
        with self._child, self._channel, suppress(ProcessEnded):
            self.facts = Facts(*self._receive().words[: len(Facts._fields)])
            with Path(f"/proc/{self.id}/mem").open("r+b", buffering=0) as self._memory:
                self.invoke(0)
        return self._child.returncode

    def _receive(self) -> RuntimeRequest:
        try:
            message = self._channel.recv(_REQUEST.size)
        except ConnectionError:
            raise ProcessEnded from None
        if not message:
            raise ProcessEnded
        name, process, thread, *rest = _REQUEST.unpack(message)
        self.thread = thread  # the one that waits for an answer
        return RuntimeRequest(
            name.rstrip(b"\0").decode(), process, thread, rest[:16], [*takewhile(bool, rest[16:])]
        )

    def invoke(self, function: int, *words: int) -> int:
        """Run a function in the thread that is waiting for an answer, and answer the calls that it makes."""
        while True:
            try:
                self._channel.send(_REPLY.pack(function, *(w % 2**64 for w in (*words, *[0] * 6)[:6])))
            except ConnectionError:
                raise ProcessEnded from None
            if (request := self._receive()).name == "returned":
                return request.words[0]
            function, words = 0, (self._answer(request),)

    def _transfer(self, move: Callable[..., int], address: int, content: memoryview) -> None:
        while content:
            try:
                moved = move(self._memory.fileno(), [content], address)
            except (OSError, OverflowError):
                raise BadAddress(address) from None
            if not moved:
                raise ProcessEnded
            address, content = address + moved, content[moved:]

    def read(self, address: int, nbytes: int) -> np.ndarray:
        content = np.empty(nbytes, np.uint8)
        self.before_transfer(range(address, address + nbytes))
        self._transfer(os.preadv, address, content.data)
        return content

    def write(self, address: int, content: bytes | memoryview) -> None:
        self.before_transfer(range(address, address + memoryview(content).nbytes))
        self._transfer(os.pwritev, address, memoryview(content))

    def unpack(self, address: int, layout: str) -> tuple:
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)).data)

    def text(self, address: int) -> str:
        content = b""
        while b"\0" not in content:
            content += self.read(address + len(content), 256 - (address + len(content)) % 256).tobytes()
        return content.partition(b"\0")[0].decode()

    def keep(self, content: bytes) -> int:
        """Copies bytes to the program's heap, and returns their address."""
        address = self.invoke(self.facts.malloc, len(content))
        self.write(address, content)
        return address

    def print(self, content: bytes, stream: int) -> None:
        """Through the program's own buffer, so that it takes its turn with what the host prints."""
        if content:
            address = self.keep(content)
            self.invoke(self.facts.fwrite, address, 1, len(content), stream)
            self.invoke(self.facts.free, address)

"""This process's memory, for the watch on the host: it protects pages, and handles the signals from them."""

import atexit
import ctypes
import gc
import platform
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from ..device import Device
from ..ordering.host_watch import OPEN, PAGE
from .host_lines import origin
from .memory import mapped, unmapped

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_SA_SIGINFO = 4
_ADDRESS = 16
"""Where `siginfo_t` has the address."""
_FLAGS, _ERROR = 40 + 8 * 17, 40 + 8 * 19
"""Where x86's `ucontext_t` has the processor's flags, and the page fault's error code."""
_SINGLE_STEP, _WRITES = 0x100, 2
_STEP_COST = 5
"""A step through Python takes about as long as this many of a C++ program's."""


class _SignalAction(ctypes.Structure):
    _fields_ = (
        ("handler", ctypes.c_void_p),
        ("mask", ctypes.c_ulong * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def _word(address: int) -> ctypes.c_uint64:
    return ctypes.c_uint64.from_address(address)


class OwnMemory:
    can_protect = sys.platform == "linux"
    can_step = platform.machine() == "x86_64"

    def __init__(self, device: Device, lock: AbstractContextManager[object]) -> None:
        self.watch, self._lock = device.watch_host(self), lock
        self._library = ctypes.PyDLL(None) if self.can_protect else None
        self._handlers: dict[int, Any] = {}
        self._earlier: dict[int, _SignalAction] = {}
        self._stepping: list[tuple[int, int]] = []
        """The pages that are open for one instruction, with the rights that they get back."""
        atexit.register(self.watch.open)

    def read(self, address: int, nbytes: int) -> np.ndarray:
        return np.frombuffer(ctypes.string_at(unmapped(address), nbytes), np.uint8)

    def protect(self, address: int, nbytes: int, rights: int) -> None:
        assert self._library
        if rights != OPEN:  # each time, since others may set handlers too, as pytest does
            self._handle(signal.SIGSEGV, self._signalled)
            self._handle(signal.SIGTRAP, self._stepped)
        self._library.mprotect(ctypes.c_void_p(unmapped(address)), ctypes.c_size_t(nbytes), rights)

    def _handle(self, number: int, method: Callable[[int, int, int], None]) -> None:
        assert self._library
        handler = self._handlers.get(number) or self._handlers.setdefault(number, _Handler(method))
        ours, earlier = (
            _SignalAction(ctypes.cast(handler, ctypes.c_void_p), flags=_SA_SIGINFO),
            _SignalAction(),
        )
        self._library.sigaction(number, ctypes.byref(ours), ctypes.byref(earlier))
        if earlier.handler != ours.handler:
            self._earlier[number] = earlier

    def _pass_on(self, number: int) -> None:
        """The signal is none of the watch's. The instruction runs again, and meets the earlier handler."""
        assert self._library
        self._library.sigaction(number, ctypes.byref(self._earlier[number]), None)

    def _signalled(self, number: int, information: int, context: int) -> None:
        collects = gc.isenabled()
        gc.disable()  # a finaliser must not run in the middle of the interrupted instruction
        try:
            with self._lock:
                self._judge(number, mapped(_word(information + _ADDRESS).value), context)
        finally:
            if collects:
                gc.enable()

    def _judge(self, number: int, address: int, context: int) -> None:
        writes = self.can_step and bool(_word(context + _ERROR).value & _WRITES)
        if address not in self.watch:
            self._pass_on(number)
        elif passage := self.watch.signalled(origin().call, address, writes, _STEP_COST):
            self._stepping.append((page := address - address % PAGE, passage.rights))
            self.protect(page, PAGE, OPEN)
            _word(context + _FLAGS).value |= _SINGLE_STEP

    def _stepped(self, number: int, information: int, context: int) -> None:
        _word(context + _FLAGS).value &= ~_SINGLE_STEP
        with self._lock:
            while self._stepping:
                page, rights = self._stepping.pop()
                self.protect(page, PAGE, rights)

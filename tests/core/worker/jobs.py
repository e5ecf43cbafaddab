"""Functions for the worker to run. It imports them by name, which it cannot do from a test module."""

import ctypes
import os
import signal
import sys
import time
from pathlib import Path

from reduction_lab.engine.core import worker
from reduction_lab.engine.core.errors import CompileError


def noisy(value):
    print("from Python", flush=True)
    os.write(1, b"\x06from C" * 100_000)
    print("a warning", file=sys.stderr)
    return value


def refuse():
    raise CompileError("No such name.", line=7)


def count(to, pause=0.0, progress=None):
    for step in range(to):
        progress(step / to)
        time.sleep(pause)
    return to


def hoard():
    kept = []
    while len(kept) < 100:
        kept.append(b"x" * 20_000_000)
        time.sleep(0.01)


def crash(tally):
    with Path(tally).open("a") as file:
        file.write("x")
    ctypes.string_at(0)


def killed_the_first_time(marker):
    if not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGTERM)
    return "second try"


def last_job():
    worker.retire()
    return os.getpid()


def stamp(pause):
    time.sleep(pause)
    return time.monotonic()


def warm_up():
    os.environ["WARMED"] = worker.inside()


def relay(function, *args, **options):
    return worker.COMPILER.call(function, *args, **options)

"""Jobs for the room's tests. They run in worker processes, which import them by name."""

import os
import time
import uuid
from pathlib import Path

from reduction_lab.engine.core import worker
from reduction_lab.engine.core.errors import InputError


def stamp(data=None):
    """Differs every time that it really runs."""
    return [uuid.uuid4().hex, data]


def until(gate, progress):
    """Runs until the file `gate` exists. Each start adds its process id to the file `gate.starts`."""
    with Path(f"{gate}.starts").open("a") as starts:
        print(os.getpid(), file=starts)
    while not Path(gate).exists():
        progress(0.25, "waiting")
        time.sleep(0.01)
    return uuid.uuid4().hex


def clock(name):
    return time.monotonic()


def refuse():
    raise InputError("No, thank you.", line=7)


def crash():
    os._exit(3)


def shared_worker_pid(name):
    return worker.COMPILER.call(os.getpid)


def dawdle(seconds, progress):
    progress(0.5, "Half *way*")
    time.sleep(seconds)
    return "done"

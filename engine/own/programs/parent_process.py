"""Starts a program's process and waits for it. However that ends, its journal is there to be read."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.errors import LimitError
from ...core.trace.journal import Journal, StopReason
from .full_disk import LastWords, full_disk_words
from .program import HostProgram, Wishes
from .report import ProgramReport

_GRACE = 0.5
"""A terminal's Ctrl-C reaches the program too. So long is it left to end by that, before it is told."""


def run_program(program: HostProgram, wishes: Wishes, journal: Journal) -> ProgramReport:
    request = pickle.dumps((program, wishes)).hex()
    command = [sys.executable, "-P", "-m", f"{__package__}.child_process", str(journal.path), request]
    last_words = LastWords(journal.path)
    try:
        last_words.reserve()
    except OSError as error:
        raise LimitError(full_disk_words(error.strerror)) from None
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with subprocess.Popen(command) as process, _guarded(process, journal.path.parent):
            try:
                report = ProgramReport(program.name, process.wait())
            except KeyboardInterrupt:
                _end(process)
                report = ProgramReport(program.name, None, interrupted=True)
    finally:
        signal.signal(signal.SIGTERM, before)
    report.take(journal)
    if reason := last_words.reason():
        report.take([StopReason(full_disk_words(reason))])
    return report


@contextmanager
def _guarded(process: subprocess.Popen[bytes], folder: Path) -> Iterator[None]:
    """The guard has a session of its own, so that a terminal's hang-up does not reach it."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("guard.py")), str(process.pid), str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as guard:
        yield
        guard.communicate(b".")


def _end(process: subprocess.Popen[bytes]) -> None:
    """Interrupts the program, and kills it if the user insists or it does not stop."""
    with suppress(KeyboardInterrupt, subprocess.TimeoutExpired):
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
        process.send_signal(signal.SIGINT if sys.platform != "win32" else signal.SIGTERM)
        process.wait(10 * _GRACE)
    process.kill()

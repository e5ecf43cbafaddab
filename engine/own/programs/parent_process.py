"""Starts a program's process and waits for it. However that ends, its journal is there to be read."""

import pickle
import signal
import subprocess
import sys
from contextlib import suppress

from ...core.trace.journal import Journal
from .program import HostProgram, Wishes
from .report import ProgramReport

_GRACE = 0.5
"""A terminal's Ctrl-C reaches the program too. So long is it left to end by that, before it is told."""


def run_program(program: HostProgram, wishes: Wishes, journal: Journal) -> ProgramReport:
    request = pickle.dumps((program, wishes)).hex()
    command = [sys.executable, "-P", "-m", f"{__package__}.child_process", str(journal.path), request]
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with subprocess.Popen(command) as process:
            try:
                report = ProgramReport(program.name, process.wait())
            except KeyboardInterrupt:
                _end(process)
                report = ProgramReport(program.name, None, interrupted=True)
    finally:
        signal.signal(signal.SIGTERM, before)
    report.take(journal)
    return report


def _end(process: subprocess.Popen[bytes]) -> None:
    """Interrupts the program, and kills it if the user insists or it does not stop."""
    with suppress(KeyboardInterrupt, subprocess.TimeoutExpired):
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
        process.send_signal(signal.SIGINT if sys.platform != "win32" else signal.SIGTERM)
        process.wait(10 * _GRACE)
    process.kill()

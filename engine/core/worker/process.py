"""One worker process, seen from its parent."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil

from .channel import GREETING, MessageKind, receive, send
from .relay import Switchboard

_BOOT = Path(__file__).with_name("boot.py")


class Process:
    def __init__(self, name: str) -> None:
        self.messages: queue.SimpleQueue[tuple[MessageKind, bytes]] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._calls = Switchboard(self.send)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `end`
        # -P keeps this folder's modules from shadowing others. No job multiplies matrices, and
        # starting a BLAS thread for each core is most of the cost of importing NumPy.
        self._child = subprocess.Popen(
            [sys.executable, "-P", str(_BOOT)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # People without a GPU have Numba's simulator on, and under it nothing compiles.
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "NUMBA_ENABLE_CUDASIM": "0"},
        )
        assert self._child.stdin and self._child.stdout and __package__
        self._jobs, self._replies = self._child.stdin, self._child.stdout
        self.pid = self._child.pid
        folders = [str(Path(f).resolve()) for f in sys.modules[__package__.partition(".")[0]].__path__]
        with contextlib.suppress(OSError):
            pickle.dump((name, __package__, folders, [str(p) for p in sys.path]), self._jobs)
            self._jobs.flush()
        threading.Thread(target=self._listen, name=f"worker: {name}", daemon=True).start()

    def _listen(self) -> None:
        try:
            with self._replies:
                while (line := self._replies.readline()) and not line.endswith(GREETING):
                    pass
                while self._take(*receive(self._replies)):
                    pass
        finally:
            self._calls.close()
            self.messages.put((MessageKind.CLOSED, b""))

    def _take(self, kind: MessageKind, body: bytes) -> bool:
        """Handle one message from the worker, and return whether more may come."""
        if kind == MessageKind.READY:
            # In a Windows virtual environment, the process that we started is only a launcher.
            self.pid = pickle.loads(body)
        elif kind == MessageKind.CALL:
            self._calls.connect(body)
        elif kind == MessageKind.HANG_UP:
            self._calls.hang_up(body)
        elif kind != MessageKind.CLOSED:
            self.messages.put((kind, body))
        return kind != MessageKind.CLOSED

    def send(self, kind: MessageKind, body: bytes = b"") -> None:
        """Send a message to the worker. A failure is ignored here, since `messages` then ends with CLOSED."""
        with self._sending, contextlib.suppress(OSError, ValueError):
            send(self._jobs, kind, body)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    @property
    def memory(self) -> int:
        """Resident bytes. A limit on address space would not do: CUDA reserves terabytes of it."""
        try:
            return psutil.Process(self.pid).memory_info().rss
        except psutil.Error:
            return 0

    @property
    def processor_seconds(self) -> float:
        """The worker's processor time, with that of the programs that it has run."""
        try:
            return sum(psutil.Process(self.pid).cpu_times()[:4])
        except psutil.Error:
            return 0.0

    def death(self) -> tuple[bool, str]:
        """After CLOSED: whether something outside ended it, and how it ended in words."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(2)
        code = self._child.returncode or 0
        # Windows has no signals: its task manager leaves 1, and psutil the number of SIGTERM.
        outside = code in ((1, 15) if sys.platform == "win32" else (-signal.SIGKILL, -signal.SIGTERM))
        how = signal.strsignal(-code) if -signal.NSIG < code < 0 else f"exit status {code}"
        last = ""
        with contextlib.suppress(OSError, ValueError):
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
            last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return outside, f"{how}: {last}" if last else str(how)

    def clear_log(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._log.seek(0)
            self._log.truncate()

    def end(self) -> None:
        self._child.kill()
        for file in (self._jobs, self._log):
            with contextlib.suppress(OSError):
                file.close()
        # A process that holds a GPU can take a while to go, and nobody need wait for that.
        with contextlib.suppress(RuntimeError):
            threading.Thread(target=self._child.wait, daemon=True).start()

"""The ways in which a call to the modelled device ends badly, and the notes that it leaves."""

from typing import NoReturn

from ...core.trace.journal import HostCall, Journal, MemoryCall, Note, SourceText, StopReason, Unchecked
from .calls import CallFailed, Unfinished, host_finding
from .source_texts import remember


class DeviceCalls:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._crash: CallFailed | None = None
        self.scratch = journal.path.parent
        """A folder for temporary files, which is removed however the run ends."""

    def fault(self, call: HostCall, why: str, advice: str = "", headline: str = "") -> None:
        """Records a fault of the host code's own. `why` and `advice` are whole sentences."""
        self._journal.add(host_finding("host-call", call, headline or f"{call.name} fails", why, advice))

    def fail(self, call: HostCall, error: str, why: str, advice: str = "") -> NoReturn:
        """Makes the call fail as it would on a GPU."""
        self._journal.add(MemoryCall(call, "failed", f"fails with {error}"))
        what = f"{call.name} fails with {error} on {call.place(call.file)}, and does nothing. {why}"
        self.fault(call, what, advice)
        raise CallFailed(error, why)

    def lack(self, call: HostCall, what: str = "") -> NoReturn:
        """Ends the run as unfinished. `what` is the thing not modelled, if that is not the whole call."""
        self._stop(f"Reduction Lab cannot run {what or call.name}, which {call.place()} needs.")

    def _stop(self, why: str) -> NoReturn:
        self.give_up(why)
        raise Unfinished(why)

    def note(self, call: HostCall, words: str) -> None:
        """Adds a sentence to the report that is no finding."""
        self._journal.add(Note(call, words))

    def unchecked(self, why: str) -> None:
        """Records that a fault could have gone unseen. The program runs on, but cannot pass."""
        self._journal.add(Unchecked(why))

    def add_source(self, name: str, text: str) -> None:
        """Makes a text known that findings will name as if it were a file."""
        remember(name, text)
        self._journal.add(SourceText(name, text))

    def give_up(self, why: str) -> None:
        """Records that a part of the run could not be finished."""
        self._journal.add(StopReason(why))

    def raise_if_crashed(self) -> None:
        """Once a kernel has crashed, every later call fails with its error."""
        if self._crash:
            raise CallFailed(self._crash.error, str(self._crash))

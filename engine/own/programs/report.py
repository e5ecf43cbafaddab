"""A whole program's journal, folded into a report whose size does not grow with the program's length."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from signal import Signals
from typing import Any, Literal

from ...analysis.findings.finding import Finding
from ...core.files import from_here
from ...core.geometry import show, trimmed
from ...core.notebooks import file_and_cell
from ...core.text import counted
from ...core.trace.journal import (
    Ended,
    HostCall,
    Launched,
    MemoryCall,
    Note,
    ReadOn,
    SourceText,
    StopReason,
    Unchecked,
    Unread,
    Withdrawn,
)
from .source_texts import remember, source_of

MOST_KEPT = 2000
"""How many launches the report keeps, and how many other calls."""
MOST_FINDINGS = 100
MOST_NOTES = 60
INTERRUPTED = 130


@dataclass(frozen=True)
class HostCallRow:
    """One call, in the order that the program made them."""

    call: HostCall
    words: str
    launch: int | None = None
    remarks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.call.name if self.launch is None else f"launch {self.launch}, {self.call.name}"

    def place(self, with_file: bool) -> str:
        if not self.call.line:
            return ""
        if cell := file_and_cell(self.call.file)[1]:
            return f"cell {cell}, line {self.call.line}"
        return f"{Path(self.call.file).name}:{self.call.line}" if with_file else f"line {self.call.line}"


@dataclass
class ProgramReport:
    name: str
    status: int | None
    """The program's own: minus a signal that ended it, and None if it did not get to its end."""
    interrupted: bool = False
    calls: list[MemoryCall | Launched] = field(default_factory=list)
    """In order: the first `MOST_KEPT` launches, and as many other calls."""
    launches: list[Launched] = field(default_factory=list)
    made: Counter[tuple[HostCall, bool]] = field(default_factory=Counter)
    """How often each call was made, by the call and whether it is a launch."""
    launch_count: int = 0
    unread: dict[int, list[Unread]] = field(default_factory=dict)
    more_unread: int = 0
    """For up to `MOST_KEPT` launches that left inputs unread, what they left; and how many others did."""
    faults: dict[tuple[object, ...], tuple[Finding, int]] = field(default_factory=dict)
    notes: dict[object, str] = field(default_factory=dict)
    stops: dict[str, None] = field(default_factory=dict)
    unchecked: dict[str, None] = field(default_factory=dict)

    def take(self, entries: Iterable[object]) -> None:
        status = self.status
        for entry in entries:
            match entry:
                case Launched():
                    self._launched(entry)
                case ReadOn():
                    self._read_on(entry)
                case MemoryCall():
                    self.made[entry.call, False] += 1
                    if len(self.calls) - len(self.launches) < MOST_KEPT:
                        self.calls.append(entry)
                case Finding():
                    self._count(entry, 1)
                case SourceText():
                    remember(entry.file, entry.text)
                case Withdrawn():
                    self._count(entry.finding, -1)
                case Note() if len(self.notes) < MOST_NOTES:
                    # One line may get the same note many times, with other numbers in it.
                    kind = re.sub(r"[\d,]", "", entry.words) if entry.call.line else entry.words
                    self.notes.setdefault((entry.call, kind), entry.words)
                case StopReason():
                    self.status = None
                    self.stops |= {entry.why: None} if len(self.stops) < MOST_NOTES else {}
                case Unchecked() if len(self.unchecked) < MOST_NOTES:
                    self.unchecked[entry.why] = None
                case Ended():
                    self.status = -entry.signal or status

    def _count(self, finding: Finding, change: int) -> None:
        key = finding.kind, finding.file, finding.line, finding.headline
        first, times = self.faults.get(key, (finding, 0))
        self.faults[key] = first, times + change
        if not times + change:
            del self.faults[key]

    def _launched(self, entry: Launched) -> None:
        self.made[entry.call, True] += 1
        self.launch_count += 1
        if entry.unread and len(self.unread) < MOST_KEPT:
            self.unread[entry.number] = [*entry.unread]
        elif entry.unread:
            self.more_unread += 1
        if len(self.launches) < MOST_KEPT:
            self.launches.append(entry)
            self.calls.append(entry)

    def _read_on(self, entry: ReadOn) -> None:
        """The launch may have left nothing so far, if the rest of its array came later."""
        by_array = {each.array: each for each in (*self.unread.pop(entry.launch, ()), entry.unread)}
        if (left := [each for each in by_array.values() if each.count]) and len(self.unread) < MOST_KEPT:
            self.unread[entry.launch] = left

    @property
    def findings(self) -> list[tuple[Finding, int]]:
        """In the order that they came to light, each with how often it did."""
        return [*self.faults.values()][:MOST_FINDINGS]

    @property
    def verdict(self) -> Literal["faulty", "unverified", "incomplete"]:
        """Never `correct`: nothing says what the program should have printed."""
        if self.stops or self.interrupted:
            return "incomplete"
        if self.faults or self.status:
            return "faulty"
        return "incomplete" if self.unchecked else "unverified"

    @property
    def unfinished(self) -> list[str]:
        """Why the program could not be run to its end, or not be checked in full."""
        return [*self.stops, *self.unchecked]

    @property
    def exit_status(self) -> int:
        return INTERRUPTED if self.interrupted else {"faulty": 1, "incomplete": 2}.get(self.verdict, 0)

    @property
    def headline(self) -> str:
        launches = _launches(self.launch_count)
        found = counted(len(self.faults), "finding") if self.faults else "no findings"
        if self.stops or self.interrupted:
            how = "was interrupted" if self.interrupted else "could not be run to its end"
            return f"The program {how}: {found} so far, after {launches}."
        sentences = [f"{found.capitalize()} in {launches}."]
        if self.verdict == "incomplete":
            sentences = [f"The program could not be checked in full: {found} in {launches}."]
        elif not (self.launch_count or self.faults):
            sentences = ["It launched no kernel, so none was checked."]
        if left_unread := len(self.unread) + self.more_unread:
            sentences.append(f"{_launches(left_unread)} had inputs that no thread read.")
        return " ".join([*sentences, _ending(self.status)])

    def rows(self, each_line: int, most: int, always: Container[int | None] = ()) -> Iterator[HostCallRow]:
        """Up to `each_line` a line, `most` launches and as many others. Then the rest, counted."""
        shown: Counter[tuple[HostCall, bool]] = Counter()
        totals: Counter[bool] = Counter()
        for entry in self.calls:
            row = (
                HostCallRow(entry.call, entry.words)
                if isinstance(entry, MemoryCall)
                else _row(entry, self.unread.get(entry.number, []))
            )
            launches = row.launch is not None
            if row.launch in always or (shown[entry.call, launches] < each_line and totals[launches] < most):
                shown[entry.call, launches] += 1
                totals[launches] += 1
                yield row
        rest = self.made - shown
        for call, launches in [each for each in rest if shown[each] >= each_line]:
            count = rest.pop((call, launches))
            yield HostCallRow(
                call, f"and {_launches(count, 'more ') if launches else counted(count, 'more call')}"
            )
        if rest:
            yield HostCallRow(HostCall(""), f"and {counted(rest.total(), 'other call')}")

    def to_json(self) -> dict[str, Any]:
        return {
            "program": self.name,
            "program_exit": self.status,
            "verdict": self.verdict,
            "headline": self.headline,
            "origin": "model",
            "unfinished": self.unfinished,
            "findings": [_finding_json(fault, times) for fault, times in self.findings],
            "launch_count": self.launch_count,
            "launches": [_launch_json(each, self.unread.get(each.number, [])) for each in self.launches],
            "calls": [
                _place_json(each.call)
                | (
                    {"kind": each.kind, "bytes": each.nbytes, "words": each.words}
                    if isinstance(each, MemoryCall)
                    else {"kind": "launch", "launch": each.number}
                )
                for each in self.calls
            ],
            "notes": [*self.notes.values()],
        }


def _launches(count: int, adjective: str = "") -> str:
    return f"{count:,} {adjective}{'launch' if count == 1 else 'launches'}"


def _ending(status: int | None) -> str:
    if status is not None and status < 0:
        names = {each.value: each.name for each in Signals}
        return f"The program was ended by {names.get(-status, f'signal {-status}')}."
    return f"The program {'failed, with' if status else 'ended with'} status {status}."


def _row(launch: Launched, unread: list[Unread]) -> HostCallRow:
    size = launch.geometry
    grid, block = (show(trimmed(each)) for each in (size.grid, size.block))
    blocks, threads = "blocks" if size.blocks > 1 else "block", "threads" if size.threads > 1 else "thread"
    words = f"{grid} {blocks} of {block} {threads}"
    words += f", {counted(size.shared_bytes, 'shared byte')}" if size.shared_bytes else ""
    remarks = [_unread_words(each) for each in unread]
    return HostCallRow(
        replace(launch.call, name=launch.kernel),
        f"{words}: {launch.recognised.words}",
        launch.number,
        tuple(remarks),
    )


def _unread_words(unread: Unread) -> str:
    name = unread.array
    spans = [" to ".join(dict.fromkeys(f"{name}[{end}]" for end in span)) for span in unread.spans]
    more = ", ..." if sum(last - first + 1 for first, last in unread.spans) < unread.count else ""
    who = f"No thread in {unread.launches:,} launches of this kernel" if unread.launches > 1 else "No thread"
    return f"{who} read {unread.count:,} of the {unread.among:,} values in {name}: {', '.join(spans)}{more}."


def quoted_lines(fault: Finding) -> list[tuple[str, int, str]]:
    """The kernel's and the host's lines that a finding speaks of: file, number and text."""
    own = ((fault.file, line) for line in (fault.line, *fault.other_lines, *fault.called_from))
    places = {*own, *((call.file, call.line) for call in fault.host)}
    texts = ((file, line, _line(file, line).strip()[:200]) for file, line in places)
    return sorted((each for each in texts if each[2]), key=lambda each: (each[0] != fault.file, *each))


def _line(file: str, number: int) -> str:
    return "".join(source_of(file).split("\n")[number - 1 : number])


def _file_json(name: str) -> dict[str, Any]:
    file, cell = file_and_cell(name)
    return {"file": from_here(file), "cell": cell} if cell else {"file": from_here(file)}


def _place_json(call: HostCall) -> dict[str, Any]:
    return {"call": call.name, **_file_json(call.file), "line": call.line}


def _finding_json(fault: Finding, times: int) -> dict[str, Any]:
    return {
        "kind": fault.kind,
        **_file_json(fault.file),
        "line": fault.line,
        "called_from": [*fault.called_from],
        "host_lines": [_place_json(call) for call in dict.fromkeys(fault.host) if call.line],
        "message": fault.message,
        "launch": fault.launch,
        "times": times,
    }


def _launch_json(launch: Launched, unread: list[Unread]) -> dict[str, Any]:
    size = launch.geometry
    grid, block = (each[0] if each[1:] == (1, 1) else [*trimmed(each)] for each in (size.grid, size.block))
    return {
        "kernel": launch.kernel,
        **_file_json(launch.call.file),
        "line": launch.call.line,
        "grid": grid,
        "block": block,
        "shared_bytes": size.shared_bytes,
        "problem": launch.recognised.problem,
        "recognised": launch.recognised.words,
        "unread": [
            {"array": each.array, "count": each.count, "of": each.among, "spans": each.spans}
            for each in unread
        ],
        "checked": launch.checked,
    }

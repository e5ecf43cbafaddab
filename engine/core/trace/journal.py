"""What a whole program did, an entry at a time. Each is written down at once, so that a crash loses none."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..geometry import Geometry
from ..notebooks import short_name

Checked = Literal["all", "incomplete"]


@dataclass(frozen=True)
class HostCall:
    """A call that the host code makes."""

    name: str
    """As the user knows it: `cudaMemcpy`, `cuda.to_device`, or a kernel's name. Empty for a silent one."""
    file: str = ""
    line: int = 0
    """The innermost line of the user's own code; 0 where that is not known."""

    def place(self, beside: str = "") -> str:
        """The call's place, such as "line 12". Its file is named too, unless that is `beside`."""
        if not self.line:
            return f"a call of {self.name}" if self.name else "the program"
        return f"line {self.line}" if self.file == beside else f"line {self.line} of {short_name(self.file)}"


@dataclass(frozen=True)
class MemoryCall:
    call: HostCall
    kind: Literal["allocate", "free", "copy", "fill", "failed"]
    words: str
    nbytes: int = 0


@dataclass(frozen=True)
class Unread:
    """Values in one of a launch's arrays that no thread read."""

    array: str
    count: int
    among: int
    spans: tuple[tuple[int, int], ...]
    """The first few runs of them, each with its first and its last index."""
    launches: int = 1
    """How many launches of the kernel, each reading another piece of the array, this holds for."""


@dataclass(frozen=True)
class ReadOn:
    """A later launch has read on in an earlier one's array. This replaces what that had left unread."""

    launch: int
    unread: Unread


@dataclass(frozen=True)
class Recognised:
    problem: str | None = None
    """None where none fits, or the data cannot tell several apart."""
    words: str = "no known reduction"
    on_top: bool = False
    """The result is that only where it starts at zero, and here it did not."""
    accusation: str = ""
    """What is wrong, if the kernel's name claims a problem and its answer is another."""


@dataclass(frozen=True)
class Launched:
    number: int
    call: HostCall
    kernel: str
    geometry: Geometry
    recognised: Recognised
    unread: tuple[Unread, ...]
    checked: Checked


@dataclass(frozen=True)
class Withdrawn:
    """Takes back one occurrence of a finding, which a later call has shown to be no fault."""

    finding: Any


@dataclass(frozen=True)
class SourceText:
    """The text of something that findings name as a file, such as a notebook's cell."""

    file: str
    text: str


@dataclass(frozen=True)
class Note:
    call: HostCall
    words: str


@dataclass(frozen=True)
class StopReason:
    """Why the program cannot be run to its end."""

    why: str


@dataclass(frozen=True)
class Unchecked:
    """Why a fault could have gone unseen, in a program that ran on."""

    why: str


@dataclass(frozen=True)
class Ended:
    """The program has come to an end of its own, as tests do although one of them met a `StopReason`."""

    signal: int = 0
    """If 0, the status of the front end's process is the program's."""


class Journal:
    """The file of entries that the program's process writes and the command reads."""

    def __init__(self, path: Path, on_failure: Callable[[OSError], None] | None = None) -> None:
        """`on_failure` is called in place of raising, if an entry cannot be written."""
        self.path, self._on_failure = path, on_failure

    def add(self, entry: object) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(pickle.dumps(entry))
        except OSError as error:
            if not self._on_failure:
                raise
            self._on_failure(error)

    def __iter__(self) -> Iterator[Any]:
        """The last entry may have been cut short."""
        with suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), self.path.open("rb") as file:
            while True:
                yield pickle.load(file)

    @property
    def pictures(self) -> "Journal":
        """A second file, of pairs: a launch's number, and its trace or a hazard to be added to that."""
        return Journal(self.path.with_suffix(".pictures"), self._on_failure)

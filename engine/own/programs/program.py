"""What is to be run, and what a front end must offer to run it."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Flag(NamedTuple):
    """One flag for nvcc, by its long name."""

    name: str
    value: str = ""

    def __str__(self) -> str:
        return f"--{self.name}={self.value}" if self.value else f"--{self.name}"


@dataclass(frozen=True)
class HostProgram:
    """`programs/<front_end>/__init__.py` has `run(program, device) -> int`.

    It is called in a process of its own, which has the user's input, output and folder. It gives the
    program's exit status, or minus the signal that ended it; or it lets `SystemExit` through.
    A `LabError` from it means that the program could not be started.
    """

    front_end: Literal["numba", "cpp", "notebook"]
    name: str
    """A file as the user spelt it, or a module."""
    is_module: bool = False
    arguments: tuple[str, ...] = ()
    more_sources: tuple[str, ...] = ()
    """Further files of a C++ program."""
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class Wishes:
    """What the command asks of the device."""

    seconds: float | None = None
    """The time limit of one launch. If None, it may run for as long as it gets further."""
    pictured: Collection[int] = ()
    """The launches to draw. With any, those that bring a new finding are drawn too."""
    progress_bar: Callable[[str], AbstractContextManager[Callable[[float], None]]] | None = None
    """Makes a bar with this label. It must be importable, since another process calls it."""

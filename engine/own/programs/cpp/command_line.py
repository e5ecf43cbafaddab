"""Reads a command line for nvcc. Which flags exist, and which take a value, comes from nvcc's own help."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ....core.errors import InputError
from ....core.text import quoted
from ..program import Flag
from .toolchain import find_nvcc, run_tool

SOURCES = (".cu", ".cpp", ".cc", ".cxx", ".c")
_HELP_LINE = re.compile(r"^--([\w-]+)( [^\s(][^(\n]*?)? *\((-[\w-]+)\) *$", re.M)
_FOR_THE_HOST = re.compile(r"-(W|f|march=|mtune=|pthread$)")
"""The host compiler's flags, which makefiles often give to nvcc directly."""


@dataclass
class CommandLine:
    flags: list[Flag] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """The words that are no flags of nvcc's, in order."""

    def value(self, name: str) -> str | None:
        """The flag's last value. Empty if it takes none, and None if it is not there."""
        return next((flag.value for flag in reversed(self.flags) if flag.name == name), None)


@cache
def _known() -> dict[str, tuple[str, bool]]:
    """For each spelling of a flag, its long name and whether it takes a value."""
    text = os.fsdecode(run_tool(find_nvcc()[0], "--help").stdout)
    return {
        spelling: (name, bool(value.strip()) or name == "dependency-output")
        for name, value, short in _HELP_LINE.findall(text)
        for spelling in (f"--{name}", short)
    }


def read_command_line(words: Sequence[str], reserved: Collection[str] = ()) -> CommandLine:
    """The `reserved` flags are not nvcc's, and stay among the other words."""
    line, rest = CommandLine(), iter(words)
    for word in rest:
        spelling, equals, value = word.partition("=")
        if not re.match("--?[A-Za-z]", word) or spelling in reserved:
            line.others.append(word)
        elif spelling in _known():
            name, takes_value = _known()[spelling]
            if takes_value and not equals:
                value = "1" if word == "-O" else next(rest, "")
            if takes_value and not value:
                raise InputError(f"nvcc's flag {spelling} needs a value.")
            line.flags.append(Flag(name, value))
        elif _FOR_THE_HOST.match(word):
            line.flags.append(Flag("compiler-options", word))
        elif word[1] in "IDULlOot":
            line.flags.append(Flag(_known()[word[:2]][0], word[2:]))
        else:
            raise InputError(
                f"{quoted(word)} is not a flag of exec or of nvcc. The program's own arguments go after --."
            )
    return line


def is_source(word: str) -> bool:
    return Path(word).suffix in SOURCES

"""No command writes over a file that it reads.

An argument of the type `output_file` is written. Any other whose metavar says FILE, PROGRAM or TASK is read.
"""

import argparse
import os
import re
import stat
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from ..core.errors import InputError
from ..core.files import require_writable

_READ = re.compile("FILE|PROGRAM|TASK")
_SOURCE = re.compile(r"\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inc|inl|ipp|tpp|def|py|ipynb)$", re.I)
"""What an input may include or import, which is known only once the command runs. No output is code."""


def output_file(text: str) -> str:
    """An argparse type for a file to be written."""
    require_writable(text)
    return text


def refuse_overwriting(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    written = [(a, name) for a in parser._actions if a.type is output_file for name in _names(a, args)]
    readers = [a for a in parser._actions if a.type is not output_file and _READ.search(str(a.metavar))]
    read = {_identity(name) for action in readers for name in _names(action, args)} - {None}
    for action, name in written:
        advice = f"Give {action.option_strings[0]} another name."
        if _identity(str(_real(name))) in read:
            raise InputError(f"{name} is the file being read. {advice}")
        if _identity(str(_real(name))) and (_SOURCE.search(name) or _SOURCE.search(_real(name).name)):
            raise InputError(f"{name} is source code, and would be lost. {advice}")
    for (first, one), (second, other) in combinations(written, 2):
        if _real(one) == _real(other) and one != os.devnull:
            flags = f"{first.option_strings[0]} and {second.option_strings[0]}"
            raise InputError(f"{flags} both name {other}. Give each a file of its own.")


def _names(action: argparse.Action, args: argparse.Namespace) -> Iterator[str]:
    value = getattr(args, action.dest, None)
    return (str(name) for name in (value if isinstance(value, list) else [value]) if name)


def _real(name: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111 - Path raises on an unknown user


def _identity(name: str) -> tuple[int, int] | None:
    """A file's device and inode, which all its links and spellings share. None for a pipe or a device."""
    try:
        status = os.fstat(sys.stdin.fileno()) if name == "-" else _real(name).stat()
    except (OSError, ValueError, AttributeError):  # the command reports what it cannot read
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None

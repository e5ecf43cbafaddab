"""The kernel's file that a command is given."""

import sys
from collections.abc import Callable

from ..compiler import limits
from ..core.errors import LabError
from ..core.files import read_bytes
from ..core.text import visible


def name_of(file: str) -> str:
    return "<stdin>" if file == "-" else file


def read_source(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    return read_bytes(file, limits.FILE_BYTES, "a source file")


def blaming_lines(file: str, command: Callable[[], int]) -> int:
    """Runs the command. An error on a line of the file is printed as a compiler prints it."""
    try:
        return command()
    except LabError as error:
        if error.line is None:
            raise
        print(visible(f"{name_of(file)}:{error.line}: error: {error.message}"), file=sys.stderr)
        return 2

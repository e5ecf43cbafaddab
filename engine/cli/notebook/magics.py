"""`%%check` checks the kernel in its cell, and `%check NAME` one that the notebook or a file holds.

Neither runs the user's code, and the compilers and the GPU are used only in the worker process.
"""

import argparse
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.display import DisplayHandle, display

from ...compiler.languages import source_of
from ...compiler.numba.live_function import with_earlier_cells
from ...core.errors import InputError
from ...core.text import quoted
from ...core.trace.file import save
from .. import check
from ..dispatch import Parser, exit_status_of
from ..output import say
from ..overwriting import refuse_overwriting
from ..source_file import blaming_lines, read_source
from . import view

CELL = "cell"
"""Stands where the command has the name of a file."""
_ABOUT_CELL = "Check the kernel in this cell, without running the cell. `%check --help` lists the options."
_ABOUT_LINE = "Check a kernel that the notebook has defined, or a file: `%check block_sum --n 1000`."


def register(shell: Any) -> None:
    def check_cell(line: str, cell: str) -> None:
        _run_magic(line, cell, shell.user_ns)

    def check_line(line: str) -> None:
        _run_magic(line, None, shell.user_ns)

    check_cell.__doc__, check_line.__doc__ = _ABOUT_CELL, _ABOUT_LINE
    shell.register_magic_function(check_cell, "cell", "check")
    shell.register_magic_function(check_line, "line", "check")


def _run_magic(line: str, cell: str | None, namespace: Mapping[str, Any]) -> None:
    """A refusal is printed. Only with --strict does the cell fail, which stops a run of all cells."""
    args = argparse.Namespace(strict=False)

    def parse_and_check() -> int:
        _parse(line, cell is not None, args)
        return blaming_lines(args.file, partial(_check, args, cell, namespace))

    try:
        status = exit_status_of(parse_and_check)
    except KeyboardInterrupt:
        raise UsageError("The check was interrupted.") from None
    if status and args.strict:
        raise UsageError("The kernel did not pass, so --strict stops the notebook here.")


def _parse(line: str, is_cell: bool, args: argparse.Namespace) -> None:
    about = _ABOUT_CELL if is_cell else _ABOUT_LINE
    parser = Parser(prog="%check", description=about, allow_abbrev=False)
    if is_cell:
        parser.set_defaults(file=CELL)
    else:
        parser.add_argument("file", metavar="NAME_OR_FILE", help="a kernel, a string of source, or a file")
    check.add_options(parser)
    parser.parse_args(_words(line), args)
    if "-" in (args.file, args.input):
        raise InputError("A notebook has no standard input. Give the name of a file in place of -.")
    refuse_overwriting(parser, args)


def _words(line: str) -> list[str]:
    """The line split as a shell would split it, except that a backslash stays, as a Windows path needs."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.escape = True, ""
    try:
        return list(reader)
    except ValueError:
        raise InputError("A quotation mark in the options is not closed.") from None


def _check(args: argparse.Namespace, cell: str | None, namespace: Mapping[str, Any]) -> int:
    source = _named_source(args, namespace) if cell is None else with_earlier_cells(cell, namespace)
    if args.json or args.exercise:
        return check.check_source(source, args)
    with _status_line() as output:
        report, swept = check.examine(source, args)
        if report.findings:
            output.update(view.waiting(f"{report.standing.headline}. Looking for a fix…"), raw=True)
            _ = report.mending
        output.update(view.shown(report, swept, args, is_cell=cell is not None), raw=True)
    if args.save:
        save(report.trace, args.save)
        say(f"Saved the run as {args.save}.")
    if args.ptx:
        check.print_ptx(report)
    return check.exit_status(report, swept, args)


def _named_source(args: argparse.Namespace, namespace: Mapping[str, Any]) -> str | bytes:
    """The source that `%check NAME` means. A function also names its kernel, which is set in `args`."""
    if args.file not in namespace:
        if args.file.isidentifier() and not Path(args.file).exists():
            raise InputError(
                f"Nothing is called {quoted(args.file)} in this notebook. Run the cell that defines it, "
                "without %%check, or give the name of a file."
            )
        return read_source(args.file)
    if isinstance(value := namespace[args.file], str):
        return value
    text, name = source_of(value)
    args.kernel = args.kernel or name
    return text


@contextmanager
def _status_line() -> Iterator[DisplayHandle]:
    """An output that says that the check is running. It is emptied if the check ends with no report."""
    output = display(view.waiting("Checking…"), raw=True, display_id=True)
    try:
        yield output
    except BaseException:
        output.update(view.waiting(""), raw=True)
        raise

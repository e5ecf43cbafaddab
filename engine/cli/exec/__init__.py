"""`reduction-lab exec`: a whole program, with its launches on the CPU model. We write to standard error."""

import argparse
import json
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from ...core.errors import InputError
from ...core.files import write_file
from ...core.trace.journal import Journal
from ...own.programs.parent_process import run_program
from ...own.programs.report import ProgramReport
from ..output import say
from .arguments import add_arguments, parse, program_of, wishes_of
from .report import render

__all__ = ["add_arguments", "main", "parse"]


def main(args: argparse.Namespace) -> int:
    program, wishes = program_of(args), wishes_of(args)
    with _scratch() as folder, redirect_stdout(sys.stderr):
        journal = Journal(Path(folder) / "journal")
        report = run_program(program, wishes, journal)
        render(report)
        if args.report:
            write_file(args.report, json.dumps(report.to_json()).encode() + b"\n")
        if args.page or args.save:
            _draw(args, report, journal)
    return report.exit_status


def _scratch() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="reduction-lab-")
    except OSError as error:
        raise InputError(
            f"exec needs a temporary folder, and cannot make one ({error.strerror}). If the disk is full, "
            "make room, or set TMPDIR to a folder on another disk."
        ) from None


def _draw(args: argparse.Namespace, report: ProgramReport, journal: Journal) -> None:
    from ...own.programs.pictures import to_save, traces

    drawn = traces(journal)
    if args.page:
        from ...own.programs.page import program_page

        write_file(args.page, program_page(report, drawn).encode())
        say(f"Wrote {args.page}.")
    if args.save:
        from ...core.trace.file import save

        try:
            number, trace = to_save(report, drawn, args.show_launch)
        except InputError as error:
            if not report.exit_status:  # otherwise the report says why, and its status stands
                raise
            say(str(error))
        else:
            save(trace, args.save)
            say(f"Saved launch {number} as {args.save}.")

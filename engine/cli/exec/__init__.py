"""`reduction-lab exec`: a whole program, with its launches on the CPU model. We write to standard error."""

import argparse
import json
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from ...core.errors import InputError
from ...core.files import write_file
from ...core.text import quoted
from ...core.trace.journal import Journal
from ...own.programs.parent_process import run_program
from ...own.programs.program import HostProgram, Wishes
from ...own.programs.report import ProgramReport
from ..output import say
from ..overwriting import output_file
from .report import render

PASSED_ON = "arguments"
MOST_DRAWN = 24
"""On a page, besides those that bring a finding."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PROGRAM.py|PROGRAM.cu|-m MODULE [OPTIONS] [-- ARGS]"
    parser.add_argument("program", metavar="PROGRAM", help="it runs with your full rights, as under python")
    parser.add_argument("arguments", nargs="*", metavar="PROGRAM_ARGS", help="its own, after --")
    parser.add_argument(
        "-m", dest="is_module", action="store_true", help="PROGRAM is a module, such as pytest"
    )
    parser.add_argument("--report", type=output_file, metavar="FILE.json", help="write the report as JSON")
    parser.add_argument(
        "-o",
        dest="page",
        type=output_file,
        metavar="FILE.html",
        help="write a page with the launches in the player",
    )
    parser.add_argument(
        "--save", type=output_file, metavar="FILE", help="write a launch as a run that the app opens"
    )
    parser.add_argument(
        "--show-launch",
        type=int,
        metavar="L",
        help="the launch to save, from 0 (default: the first finding's)",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="T",
        help="the time limit of one launch (default 20, more for large arrays)",
    )
    parser.add_argument(
        "-I",
        dest="include",
        action="append",
        default=[],
        metavar="DIR",
        help="a folder with headers, for nvcc",
    )
    parser.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="a macro, for nvcc"
    )


def main(args: argparse.Namespace) -> int:
    program, wishes = _program(args), _wishes(args)
    with tempfile.TemporaryDirectory(prefix="reduction-lab-") as folder, redirect_stdout(sys.stderr):
        journal = Journal(Path(folder) / "journal")
        report = run_program(program, wishes, journal)
        render(report)
        if args.report:
            write_file(args.report, json.dumps(report.to_json()).encode() + b"\n")
        if args.page or args.save:
            _draw(args, report, journal)
    return report.exit_status


def _program(args: argparse.Namespace) -> HostProgram:
    name, path = args.program, Path(args.program)
    is_cpp = not args.is_module and path.suffix == ".cu"
    if not args.is_module and not path.is_file():
        raise InputError(f"There is no file called {quoted(name, 200)}. For a module, write -m before it.")
    if not (args.is_module or is_cpp or path.suffix in (".py", "")):
        raise InputError(f"exec runs a .py or a .cu file, or -m MODULE; not {quoted(name, 200)}.")
    if (args.include or args.defines) and not is_cpp:
        raise InputError("-I and -D are for a .cu file. A program's own arguments go after --.")
    for folder in args.include:
        if not Path(folder).is_dir():
            raise InputError(f"-I takes a folder, and there is none called {quoted(folder, 200)}.")
    words = map(tuple, (args.arguments, args.include, args.defines))
    return HostProgram("cpp" if is_cpp else "numba", name, args.is_module, *words)


def _wishes(args: argparse.Namespace) -> Wishes:
    if args.seconds is not None and not args.seconds > 0:
        raise InputError(f"--seconds must be more than 0, not {args.seconds:g}.")
    if args.page and Path(args.page).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"-o writes a page, so its name ends in .html; not {quoted(args.page, 200)}.")
    if args.show_launch is not None and (args.show_launch < 0 or not (args.save or args.page)):
        raise InputError("--show-launch takes a launch's number, from 0, and goes with --save or -o.")
    pictured = {*range(MOST_DRAWN if args.page else 1), args.show_launch or 0}
    return Wishes(args.seconds, pictured if args.page or args.save else ())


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

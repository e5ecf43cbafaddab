"""`reduction-lab check FILE`: diagnose a Numba or CUDA C++ reduction, as a compiler would report it."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.text import quoted
from ..own import limits
from ..own.options import PASSES, PER, RESULTS, operations
from ..own.reference_file import reference_in
from .marks import mark_file
from .options import add_backend, add_data, add_json, add_save, add_shown, count, data_arguments, given
from .output import complain, progress_bar, say, show, styled
from .source_file import blaming_lines, name_of, read_source

_SETTINGS = (
    "block", "grid", "shared_bytes", "dtype", "op", "result", "kernel", "passes", "per", "epsilon",
    "backend", "show_pass", "show_block", "repeats", "seconds",
)  # fmt: skip
_WITH_EXERCISE = ("file", "exercise", "backend", "json", "save", "fix")
"""The options that still mean something."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a kernel, whole program or notebook; - reads stdin")
    parser.add_argument("--n", metavar="N", help="how many inputs; ROWSxCOLUMNS for a 2-D array")
    parser.add_argument("--block", metavar="X[,Y[,Z]]", help="threads in a block")
    parser.add_argument("--grid", metavar="G", help="blocks (default: the host code's, or just enough)")
    parser.add_argument("--shared-bytes", type=count, metavar="S", help="dynamic shared memory")
    add_data(parser)
    parser.add_argument(
        "--op", choices=operations(), help="what it should compute; none skips the comparison"
    )
    parser.add_argument("--per", choices=PER, help="one answer for each row or column of a 2-D --n")
    parser.add_argument(
        "--epsilon", type=float, metavar="E", help="of a layer norm or RMS norm (default 1e-5)"
    )
    parser.add_argument(
        "--reference", metavar="FILE.py", help="compare with its reference(*inputs), which is run as it is"
    )
    parser.add_argument(
        "-I", dest="include", action="append", default=[], metavar="DIR", help="a folder with headers"
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if the answer is unverified")
    parser.add_argument(
        "--result", choices=RESULTS, help="where the answer is: out[0], one value a block, or input[0]"
    )
    parser.add_argument("--kernel", metavar="NAME", help="which kernel, if there are several")
    parser.add_argument(
        "--arg",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter's value or role (input, output, scratch, count), or a constant's value",
    )
    parser.add_argument("--passes", choices=PASSES, help="launch it again on its own partial results")
    parser.add_argument(
        "--sweep", action="store_true", help="try other sizes and data; report the smallest failure"
    )
    parser.add_argument(
        "--fix", action="store_true", help="look for a fix, run it, and print it as a diff; no file changes"
    )
    parser.add_argument(
        "--ptx", action="store_true", help="also print the PTX, each run of it under its source line"
    )
    parser.add_argument(
        "--repeats", type=count, metavar="R", help="runs for the histogram on a GPU (default 200)"
    )
    parser.add_argument(
        "--seconds", type=float, metavar="T", help=f"the run's time limit (default {limits.RUN_SECONDS:g})"
    )
    parser.add_argument(
        "--exercise", metavar="NAME", help="mark FILE as a workshop exercise; see `reduction-lab exercise`"
    )
    add_backend(parser)
    add_shown(parser)
    add_save(parser)
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    return blaming_lines(args.file, lambda: _mark(args) if args.exercise else _check(args))


def _mark(args: argparse.Namespace) -> int:
    if taken := [key for key, value in vars(args).items() if value and key not in _WITH_EXERCISE]:
        option = "--" + taken[0].replace("_", "-")
        raise InputError(f"An exercise is marked on its own launches and data. Leave {option} out.")
    return mark_file(args.exercise, args)


def _check(args: argparse.Namespace) -> int:
    from ..own import check, sweep
    from ..own.checker.ptx_listing import ptx_by_line
    from ..own.infer.remarks import KERNEL_ALONE
    from .fix import print_fix, seek_fix, without_advice
    from .report import finish

    source = read_source(args.file)
    settings: dict[str, Any] = (
        given(args, *_SETTINGS) | _data(args) | {"args": dict(map(_assignment, args.arg))}
    )
    settings["include"] = _folders(args)
    settings |= {"reference": reference_in(args.reference)} if args.reference else {}
    if args.json:  # a program gets the same block every time; a person, that of the first finding
        settings.setdefault("show_block", 0)
    with progress_bar("Checking") as progress:
        settings |= {"filename": args.file, "audience": "command", "progress": progress}
        swept = sweep(source, **settings) if args.sweep else None
        report = swept.report if swept else check(source, **settings)

    extra: dict[str, Any] = {"sweep": swept.to_json()} if swept else {}
    if args.ptx:
        extra["ptx"] = report.trace.ptx
        for part in [] if args.json else ptx_by_line(report.trace):
            show(styled(f"{part.line:>6} │ {part.source.strip()}", "bold blue"), wrap=False)
            say("\n".join(f"{'':9}{text}" for text in part.ptx))
    if args.fix and args.json:
        fix = seek_fix(report).fix
        extra["fix"] = fix and fix.to_json()
    shown = without_advice(report) if args.fix and not args.json else report
    if points_to_exec := KERNEL_ALONE in report.notes and not args.json:  # too much to leave among the notes
        shown = replace(shown, notes=tuple(note for note in shown.notes if note != KERNEL_ALONE))
    status = finish(shown, args, name_of(args.file), extra)
    if points_to_exec:
        file = shlex.quote(args.file) if args.file.endswith((".py", ".cu")) else "FILE"
        show("", styled(KERNEL_ALONE.replace("FILE", file), "bold yellow"), wrap=False)
    if swept and not args.json:
        show("", styled(swept.summary, "bold red" if swept.exit_status else "bold green"), wrap=False)
    if args.fix and not args.json:
        print_fix(seek_fix(report), report.findings, name_of(args.file))
    if swept and swept.exit_status == 2 and status != 2:
        complain(f"{swept.summary} Allow more time with --seconds.")
    status = swept.exit_status if swept else status
    return 1 if args.strict and not status and report.verdict == "unverified" else status


def _folders(args: argparse.Namespace) -> list[str]:
    for folder in args.include:
        if not Path(folder).expanduser().is_dir():
            raise InputError(f"-I takes a folder, and there is none called {quoted(folder, 200)}.")
    beside = [] if args.file == "-" else [Path(args.file).expanduser().parent]
    return [
        str(folder.resolve()) for folder in (*beside, *(Path(each).expanduser() for each in args.include))
    ]


def _data(args: argparse.Namespace) -> dict[str, Any]:
    if args.input == "-" == args.file:
        raise InputError("The kernel and --input cannot both come from standard input. Put one in a file.")
    # n may be a shape here, so it is the check that compares it with the numbers.
    n, args.n = args.n, None
    data = data_arguments(args, args.dtype) | {"n": n}
    # As a list, numbers have no type of their own, and take the one that the kernel declares.
    return data | ({"data": data["data"].tolist()} if args.input and not args.dtype else {})


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip() and value.strip()):
        raise InputError(f"--arg takes NAME=VALUE, such as scale=2 or total=output; not {quoted(text)}.")
    return name.strip(), value

"""`reduction-lab check FILE`: diagnose a Numba, CUDA C++ or Triton kernel, as a compiler would report it."""

from __future__ import annotations

import argparse
import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from .kernel_options import add_kernel_options, kernel_settings
from .marks import mark_source
from .options import add_backend, add_json, add_save, add_shown, count, given
from .output import complain, progress_bar, say, show, styled
from .source_file import blaming_lines, name_of, read_source

if TYPE_CHECKING:
    from ..own.report import FixableReport
    from ..own.sweeps.search import Sweep

_WITH_EXERCISE = ("file", "exercise", "backend", "json", "save", "fix")
"""The options that still mean something."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a kernel, whole program or notebook; - reads stdin")
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    """All but the file. A notebook's magics take these too."""
    add_kernel_options(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 if the answer is unverified")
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
        "--exercise", metavar="NAME", help="mark FILE as a workshop exercise; see `reduction-lab exercise`"
    )
    add_backend(parser)
    add_shown(parser)
    add_save(parser)
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    return blaming_lines(args.file, lambda: check_source(read_source(args.file), args))


def check_source(source: str | bytes, args: argparse.Namespace) -> int:
    """Check or mark a source, print the outcome, and return the exit status."""
    return _mark(source, args) if args.exercise else _check(source, args)


def _mark(source: str | bytes, args: argparse.Namespace) -> int:
    if taken := [key for key, value in vars(args).items() if value and key not in _WITH_EXERCISE]:
        option = "--" + taken[0].replace("_", "-")
        raise InputError(f"An exercise is marked on its own launches and data. Leave {option} out.")
    return mark_source(args.exercise, source, args)


def examine(source: str | bytes, args: argparse.Namespace) -> tuple[FixableReport, Sweep | None]:
    """The report, and with --sweep the sweep that it came from."""
    from ..own.checker.run import check
    from ..own.report import FixableReport
    from ..own.sweeps.search import sweep

    settings = kernel_settings(args) | given(args, "backend", "show_pass", "show_block", "repeats")
    if args.json:  # a program gets the same block every time; a person, that of the first finding
        settings.setdefault("show_block", 0)
    with progress_bar("Checking") as progress:
        settings["progress"] = progress
        swept = sweep(source, **settings) if args.sweep else None
        return FixableReport.of(swept.report if swept else check(source, **settings)), swept


def print_ptx(report: FixableReport) -> None:
    from ..own.checker.ptx_listing import ptx_by_line

    for part in ptx_by_line(report.trace):
        show(styled(f"{part.line:>6} │ {part.source.strip()}", "bold blue"), wrap=False)
        say("\n".join(f"{'':9}{text}" for text in part.ptx))


def exit_status(report: FixableReport, swept: Sweep | None, args: argparse.Namespace) -> int:
    status = swept.exit_status if swept else report.exit_status
    return 1 if args.strict and not status and report.verdict == "unverified" else status


def _check(source: str | bytes, args: argparse.Namespace) -> int:
    from ..own.checker.remarks import KERNEL_ALONE
    from .fix import print_fix, seek_fix, without_advice
    from .report import finish

    report, swept = examine(source, args)
    extra: dict[str, Any] = {"sweep": swept.to_json()} if swept else {}
    if args.ptx:
        extra["ptx"] = report.trace.ptx
        if not args.json:
            print_ptx(report)
    if args.fix and args.json:
        fix = seek_fix(report).fix
        extra["fix"] = fix and fix.to_json()
    shown = without_advice(report) if args.fix and not args.json else report
    if points_to_exec := KERNEL_ALONE in report.notes and not args.json:  # too much to leave among the notes
        shown = replace(shown, notes=tuple(note for note in shown.notes if note != KERNEL_ALONE))
    status = finish(shown, args, name_of(args.file), extra)
    file = shlex.quote(args.file) if args.file.endswith((".py", ".cu")) else "FILE"
    if points_to_exec:
        show("", styled(KERNEL_ALONE.replace("FILE", file), "bold yellow"), wrap=False)
    if swept and not args.json:
        show("", styled(swept.summary, "bold red" if swept.exit_status else "bold green"), wrap=False)
    if args.fix and not args.json:
        print_fix(seek_fix(report), report.findings, name_of(args.file))
    if swept and swept.exit_status == 2 and status != 2:
        complain(f"{swept.summary} Allow more time with --seconds.")
    status = swept.exit_status if swept else status
    if not (status or args.json):
        pointer = f"How fast is it, and why? Run: reduction-lab profile {file} {_for_profile(args)}"
        show("", styled(pointer.rstrip(), "dim"), wrap=False)
    return exit_status(report, swept, args)


def _for_profile(args: argparse.Namespace) -> str:
    """The given options that say what the kernel is. The sizes are left for `profile` to choose."""
    named = given(args, "kernel", "block", "shared_bytes", "dtype", "op", "per", "result", "passes")
    pairs = [*named.items(), *(("arg", each) for each in args.arg if "[" not in each)]
    words = [word for name, value in pairs for word in (f"--{name.replace('_', '-')}", str(value))]
    return shlex.join([*words, *(word for folder in args.include for word in ("-I", folder))])

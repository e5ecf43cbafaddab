"""The command line of `exec`: its own options, nvcc's flags, and the program's arguments."""

import argparse
import sys
from pathlib import Path

from ...core.errors import InputError
from ...core.text import quoted
from ...own.programs.cpp.command_line import is_source, read_command_line
from ...own.programs.program import HostProgram, Wishes
from ..output import progress_bar
from ..overwriting import output_file

MOST_DRAWN = 24
"""How many launches a page draws, besides those that bring a finding."""
_PYTHON = (".py", ".ipynb")
_COMPILED = (".o", ".a", ".obj")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s SCRIPT.py | NOTEBOOK.ipynb | -m MODULE [OPTIONS] [-- ARGS]\n"
        "       %(prog)s A.cu [B.cu ...] [NVCC'S FLAGS] [OPTIONS] [-- ARGS]"
    )
    parser.add_argument("program", metavar="PROGRAM", help="it runs with your full rights, as under python")
    parser.add_argument(
        "arguments", nargs="*", metavar="PROGRAM_ARGS", help="the program's own arguments, after --"
    )
    parser.add_argument(
        "-m", dest="is_module", action="store_true", help="PROGRAM is a module, such as pytest"
    )
    parser.add_argument("--report", type=output_file, metavar="FILE.json", help="write the report as JSON")
    parser.add_argument(
        "-o",
        dest="page",
        type=output_file,
        metavar="FILE.html",
        help="write a page with the launches in the player; any other name is nvcc's, and is not written",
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
        help="the time limit of one launch (default: none while it keeps getting further)",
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


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """argparse would drop a second `--`, and cannot know which of nvcc's flags take a value."""
    end = words.index("--") if "--" in words else len(words)
    own, flags = words[:end], []
    first = next((word for word in own if is_source(word) or Path(word).suffix in _PYTHON), "")
    if is_cpp := is_source(first) and "-m" not in own:
        line = read_command_line(
            own, {"-m", "-h", *(f for f in parser._option_string_actions if f[1] == "-")}
        )
        own, flags = line.others, line.flags
        own += [f"-o={flag.value}" for flag in flags if flag.name == "output-file" and _is_page(flag.value)]
    args = parser.parse_intermixed_args(own)
    args.flags, args.more_sources = flags, []
    if is_cpp:
        args.more_sources = [word for word in args.arguments if is_source(word) or word.endswith(_COMPILED)]
        args.arguments = [word for word in args.arguments if word not in args.more_sources]
        args.arguments += [
            word for flag in flags if flag.name == "run-args" for word in flag.value.split(",")
        ]
    args.arguments += words[end + 1 :]
    return args


def _is_page(name: str) -> bool:
    return Path(name).suffix.lower() in (".html", ".htm")


def program_of(args: argparse.Namespace) -> HostProgram:
    name, suffix, arguments = args.program, Path(args.program).suffix, tuple(args.arguments)
    for file in () if args.is_module else (name, *args.more_sources):
        if not Path(file).is_file():
            advice = "" if is_source(file) else " For a module, write -m before it."
            raise InputError(f"There is no file called {quoted(file, 200)}.{advice}")
        if file.endswith(_COMPILED):
            raise InputError(f"{file} is already compiled, so it cannot be checked. Give its source files.")
    if is_source(name) and not args.is_module:
        if (
            not any(file.endswith(".cu") for file in (name, *args.more_sources))
            and ("x", "cu") not in args.flags
        ):
            raise InputError(f"There is no .cu file to run. If {name} has kernels, add -x cu, as for nvcc.")
        more = tuple(dict.fromkeys(file for file in args.more_sources if file != name))
        return HostProgram("cpp", name, False, arguments, more, tuple(args.flags))
    if not (args.is_module or suffix in (*_PYTHON, "")):
        raise InputError(f"exec runs a .py, .cu or .ipynb file, or -m MODULE; not {quoted(name, 200)}.")
    if args.include or args.defines:
        raise InputError("-I and -D are for a .cu file. A program's own arguments go after --.")
    is_notebook = suffix == ".ipynb" and not args.is_module
    return HostProgram("notebook" if is_notebook else "numba", name, args.is_module, arguments)


def wishes_of(args: argparse.Namespace) -> Wishes:
    if args.seconds is not None and not args.seconds > 0:
        raise InputError(f"--seconds must be more than 0, not {args.seconds:g}.")
    if args.page and not _is_page(args.page):
        raise InputError(f"-o writes a page, so its name ends in .html; not {quoted(args.page, 200)}.")
    if args.show_launch is not None and (args.show_launch < 0 or not (args.save or args.page)):
        raise InputError("--show-launch takes a launch's number, from 0, and goes with --save or -o.")
    pictured = {*range(MOST_DRAWN if args.page else 1), args.show_launch or 0}
    return Wishes(
        args.seconds,
        pictured if args.page or args.save else (),
        progress_bar if sys.stderr.isatty() else None,
    )

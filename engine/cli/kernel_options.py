"""The options that say how a user's own kernel is launched, and what it should compute."""

import argparse
from pathlib import Path
from typing import Any

from ..compiler import limits
from ..core.errors import InputError
from ..core.text import quoted
from ..own.options import PASSES, PER, RESULTS, operations
from ..own.reference_file import reference_in
from .options import add_data, count, data_arguments, given

_SETTINGS = (
    "block",
    "grid",
    "shared_bytes",
    "dtype",
    "op",
    "result",
    "kernel",
    "passes",
    "per",
    "epsilon",
    "seconds",
)


def add_kernel_options(parser: argparse.ArgumentParser) -> None:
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
        "--seconds", type=float, metavar="T", help=f"the run's time limit (default {limits.RUN_SECONDS:g})"
    )


def kernel_settings(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords of `check`."""
    settings: dict[str, Any] = (
        given(args, *_SETTINGS) | _data(args) | {"args": dict(map(_assignment, args.arg))}
    )
    settings["include"] = _folders(args)
    settings |= {"reference": reference_in(args.reference)} if args.reference else {}
    return settings | {"filename": args.file, "audience": "command"}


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

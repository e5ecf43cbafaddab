"""The options that say how a user's own kernel is launched, and what it should compute."""

import argparse
from pathlib import Path
from typing import Any

from ..core.check_settings import CHECK_SETTINGS
from ..core.errors import InputError
from ..core.text import quoted
from ..own.options import choices_of
from ..own.reference_file import reference_in
from .options import add_data, count, data_arguments, given

_NUMBERS = {"shared_bytes": count, "epsilon": float, "seconds": float}
_WITH_THE_DATA = ("data", "dtype")
"""These come with the options for one's own numbers."""
_AS_THEY_ARE = [name for name in CHECK_SETTINGS if name not in ("n", "data", "arg")]


def add_kernel_options(parser: argparse.ArgumentParser) -> None:
    for name, setting in CHECK_SETTINGS.items():
        how: dict[str, Any] = (
            {"metavar": setting.example} if setting.example else {"choices": choices_of(name)}
        )
        how |= {"type": _NUMBERS[name]} if name in _NUMBERS else {}
        how |= {"action": "append", "default": []} if name == "arg" else {}
        if name not in _WITH_THE_DATA:
            parser.add_argument(f"--{name.replace('_', '-')}", help=setting.help, **how)
    add_data(parser)
    parser.add_argument(
        "--reference", metavar="FILE.py", help="Compare with its reference(*inputs), which is run as it is."
    )
    parser.add_argument(
        "-I", dest="include", action="append", default=[], metavar="DIR", help="A folder with headers."
    )


def kernel_settings(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords of `check`."""
    settings: dict[str, Any] = (
        given(args, *_AS_THEY_ARE) | _data(args) | {"args": dict(map(_assignment, args.arg))}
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

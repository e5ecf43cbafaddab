"""Pick the subcommand, and turn every way that it can end into an exit status and at most one message."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from importlib import import_module, metadata
from typing import NoReturn

from ..core.errors import InputError, LabError
from .output import complain, say, silence_stdout
from .overwriting import refuse_overwriting

COMMANDS = {
    "serve": "open the app in a browser (the default)",
    "run": "run a built-in reduction and show its steps",
    "lesson": "list the classic bugs, or run one and its fix",
    "check": "find what is wrong with your own Numba, CUDA C++ or Triton kernel",
    "profile": "say how fast your kernel is, what limits it and what to change, with or without a GPU",
    "exec": "run a whole Numba script or CUDA C++ program with no GPU, and check every launch",
    "exercise": "list the workshop's exercises, print a starter, or mark your answer",
    "grade": "mark a folder of students' kernels against a task of your own",
    "export": "write a picture, an animation, slides, an offline page or a web site",
    "bench": "time the built-in kernels, or your own, on this GPU",
    "doctor": "test the GPU, its driver and the compilers, and say how to fix any problem",
}
STATUSES = (
    "exit status: 0 if correct, 1 if a bug was found, 2 if the input was refused or the check did not finish"
)
REFUSED = 2
INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    sys.stdout = sys.stdout or io.StringIO()  # it is None where the caller has closed it
    try:
        return exit_status_of(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv)))
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED


def exit_status_of(command: Callable[[], int]) -> int:
    """Runs a command. If it fails, the user gets one message and no traceback."""
    try:
        status = command()
        say(end="")
        return status
    except SystemExit as stop:  # --help, or the server's own exit
        return REFUSED if stop.code else 0
    except LabError as error:
        complain(
            f"line {error.line}: {error}" if error.line and str(error.line) not in str(error) else str(error)
        )
    except BrokenPipeError:
        silence_stdout()
    except MemoryError:
        complain("This machine ran out of memory. Try a smaller --n.")
    except Exception as error:
        if os.environ.get("REDUCTION_LAB_DEBUG"):
            raise
        complain(
            f"Reduction Lab itself failed ({type(error).__name__}: {error}). "
            "Set REDUCTION_LAB_DEBUG=1 to see where, and please report it."
        )
    return REFUSED


def _dispatch(words: list[str]) -> int:
    first = words[0] if words else ""
    if first == "help" and len(words) > 1:
        return _dispatch([words[1], "--help"])
    if first in ("-h", "--help", "help"):
        say(_overview())
        return 0
    if first in ("-V", "--version"):
        say(f"reduction-lab {_version()}")
        return 0
    name, rest = ("serve", words) if not words or first.startswith("-") else (first, words[1:])
    if name not in COMMANDS:
        guess = "".join(f" Did you mean `{close}`?" for close in get_close_matches(name, COMMANDS, 1))
        raise InputError(f"There is no command {name!r}.{guess} Choose from {', '.join(COMMANDS)}.")
    # Only the chosen command is imported: `serve` need not wait for NumPy, nor `run` for Plotly.
    module = import_module(f".{name}", __package__)
    parser = Parser(
        prog=f"reduction-lab {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        epilog=STATUSES if name in ("run", "lesson", "check", "profile", "exec") else None,
        allow_abbrev=False,
    )
    module.add_arguments(parser)
    args = module.parse(parser, rest) if hasattr(module, "parse") else parser.parse_args(rest)
    refuse_overwriting(parser, args)
    return module.main(args)


def _overview() -> str:
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: reduction-lab [COMMAND] [OPTIONS]\n\n"
        "Watch a CUDA reduction run, stride by stride, and see why one is wrong or slow.\n\n"
        f"commands:\n{listing}\n\n`reduction-lab COMMAND --help` lists a command's options.\n{STATUSES}"
    )


def _version() -> str:
    try:
        return metadata.version("reduction-lab")
    except metadata.PackageNotFoundError:
        return "(a checkout that is not installed)"

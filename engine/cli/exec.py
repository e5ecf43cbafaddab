"""`reduction-lab exec`: a whole program, with its launches on the CPU model."""

import argparse
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from ..programs import inside
from ..programs.journal import Journal
from ..programs.program import Program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", dest="is_module", action="store_true")
    parser.add_argument("program", metavar="PROGRAM")
    parser.add_argument("arguments", nargs="*", metavar="ARGS")


def main(args: argparse.Namespace) -> int:
    is_cpp = args.program.endswith(".cu")
    program = Program("cpp" if is_cpp else "numba", args.program, args.is_module, tuple(args.arguments))
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "request").write_bytes(pickle.dumps((program, None)))
        status = subprocess.call([sys.executable, "-P", "-m", inside.__name__, name])
        for entry in Journal(Path(name) / "journal"):
            print(entry, file=sys.stderr)
    return status

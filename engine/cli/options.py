"""Options that several commands share. One that is not given is None, so the engine's default holds."""

import argparse
import shlex
import sys
from collections.abc import Callable
from typing import Any

from ..core.data.counts import parse_count, parse_count_or_table
from ..core.data.numbers.cells import ALL, Unclear
from ..core.data.numbers.reader import MOST_BYTES, read_file, read_numbers
from ..core.data.patterns import PATTERNS
from ..core.errors import InputError
from ..core.number_types import INPUT_TYPES
from ..core.text import counted
from .overwriting import output_file


def _argparse_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        try:
            return parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

    return read


count, count_or_table = _argparse_type(parse_count), _argparse_type(parse_count_or_table)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of text")


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=("auto", "gpu", "model"),
        default="auto",
        help="where to run; auto (the default) uses the GPU if there is one, and otherwise the CPU model",
    )


def add_shown(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--show-pass", type=count, metavar="P", help="the pass (kernel launch) to show, counted from 0"
    )
    parser.add_argument("--show-block", type=count, metavar="B", help="the block to show, counted from 0")


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dtype", choices=INPUT_TYPES, help="the type of the values")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--data", choices=PATTERNS, help="a pattern of generated values")
    source.add_argument("--input", metavar="FILE", help="your own numbers: CSV, text or .npy; - reads stdin")
    parser.add_argument("--seed", type=count, metavar="S", help="the seed of a random pattern")
    parser.add_argument(
        "--column", metavar="C", help="the column of --input: its name, its number from 1, or all"
    )
    parser.add_argument(
        "--decimal", choices=("point", "comma"), help="the decimal mark of --input, where that is unclear"
    )


def add_save(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--save", type=output_file, metavar="FILE", help="save the run to a file that opens on any machine"
    )


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def data_arguments(args: argparse.Namespace, dtype: str | None, vectors: bool = False) -> dict[str, Any]:
    """`data` and `seed` for a pattern; `data` and `n` for the numbers of --input, with `vectors` one a row.

    It leaves a sentence on how the file was read in `args.reading`, for the report's notes.
    """
    if args.input is None:
        for name in given(args, "column", "decimal"):
            raise InputError(f"--{name} says how to read a file: give the file with --input.")
        return given(args, "data", "seed")
    if args.seed is not None:
        raise InputError("--seed goes with a random --data pattern, not with --input. Leave one out.")
    column = ALL if vectors and args.column is None else args.column

    def room(fewest_values: int) -> None:
        from ..backends.execute import require_room

        require_room(getattr(args, "backend", None) or "auto", fewest_values)

    try:
        if args.input == "-":
            numbers = read_numbers(sys.stdin.buffer.read(MOST_BYTES + 1), dtype, column, args.decimal, room)
        else:
            numbers = read_file(args.input, dtype, column, args.decimal, room)
    except Unclear as error:
        example = shlex.quote(error.choices[0][:40])
        choices = (
            "--decimal point or --decimal comma"
            if error.option == "decimal"
            else (f"--column, such as --column {example}, or take every number with --column all")
        )
        raise InputError(f"{error} Choose with {choices}.") from None
    values = numbers.vectors() if vectors else numbers.values
    size, args.reading = len(values), numbers.note
    if isinstance(shape := getattr(args, "n", None), tuple):
        return {"data": values, "n": shape}
    if shape not in (None, size):
        raise InputError(
            f"--n is {args.n:,}, but {args.input} holds {counted(size, 'row' if vectors else 'number')}. "
            "Leave --n out."
        )
    return {"data": values, "n": size}

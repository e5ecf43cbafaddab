"""Time the ladder of kernels on this GPU, beside the libraries; with no GPU, show a recording."""

import argparse
import json
from pathlib import Path

from .. import bench, gpu
from ..core.errors import InputError
from ..core.number_types import DTYPES
from ..kernels import OPS
from ..timings import ladder, tables
from . import options
from .output import print_json, progress_bar, say, show, styled, table, write_file

SWEEP_COLUMNS = 7
"""The largest sizes that fit across a terminal."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dtype", choices=DTYPES, help="the type of the values (default: float32)")
    parser.add_argument("--op", choices=OPS, help="the operation (default: sum)")
    parser.add_argument(
        "--max-n", type=options.count, metavar="N", help="the largest size (default: 2^28, memory allowing)"
    )
    parser.add_argument(
        "-o", "--output", type=options.output_file, metavar="FILE", help="also write a .csv or .json file"
    )
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    suffix = Path(args.output).suffix.lower() if args.output else None
    if suffix not in (None, ".csv", ".json"):
        raise InputError(f"The name {args.output} says no format. End it in .csv or .json.")
    chosen, device = options.given(args, "dtype", "op", "max_n"), gpu.find_device()
    if isinstance(device, gpu.Absent) and not chosen:
        results, why = (
            bench.recording(),
            f"{device.reason} So nothing was measured here: this is a recording.",
        )
    else:
        with progress_bar("Starting") as progress:
            results, why = bench.benchmark(**chosen, progress=progress), ""

    if args.json:
        print_json(results.to_json())
    else:
        _print(results, why)
    if args.output:
        text = results.to_csv() if suffix == ".csv" else json.dumps(results.to_json(), indent=1) + "\n"
        write_file(args.output, text.encode())
    return 1 if results.wrong else 0


def _print(results: bench.Results, why: str) -> None:
    show(styled(f"{results.origin.label} · {results.command}", "bold"))
    if why:
        say(why)
    if results.copy:
        say(f"Memory bandwidth, by a copy (bytes read and written): {results.copy.gb_per_s:,.0f} GB/s")
    problem = f"{results.dtype} {results.op}"
    for n in results.sizes[-1:]:
        _section(f"The ladder: {problem} of {n:,} values", tables.ladder_table(results, n))
        show(*(styled(f"  {remark}") for remark in ladder.remarks(results, n)))
    largest = [m for n in results.sizes[-SWEEP_COLUMNS:] for m in tables.comparable(results, n)]
    _section(f"GB/s against n: {problem}", tables.sweep_table(largest, "n"))
    if results.by_block:
        title = f"GB/s against block size: {problem} of {results.by_block[0].n:,} values"
        _section(title, tables.sweep_table(list(results.by_block), "block"))
    _section(f"{ladder.FASTEST} by size", tables.cub_table(results.by_size))
    _section(f"{ladder.FASTEST} by type and operation", tables.cub_table(results.by_type))
    say()
    show(styled(tables.METHOD, "dim"), styled(f"Harris: {ladder.HARRIS_CREDIT}.", "dim"))
    show(*map(styled, results.skipped), *(styled(text, "bold red") for text in results.wrong))


def _section(title: str, content: tables.Table) -> None:
    say()
    show(styled(title, "bold"))
    table(content.rows, content.header, right=range(1, len(content.header)))

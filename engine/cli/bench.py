"""Time the built-in kernels, or a user's own, beside the libraries; with no GPU, show a recording."""

import argparse
import json
from pathlib import Path
from typing import Any

from .. import bench
from ..analysis.timings import ladder, tables
from ..analysis.timings.contests import contest_table, contests
from ..analysis.timings.placing import METHOD as OWN_METHOD
from ..analysis.timings.results import as_csv
from ..backends import gpu
from ..bench.suite import require_gpu
from ..core.errors import InputError
from ..core.files import write_file
from . import options
from .kernel_options import add_kernel_options, kernel_settings
from .output import complain, print_json, progress_bar, say, show, styled, table
from .overwriting import output_file
from .source_file import blaming_lines, name_of, read_source

SWEEP_COLUMNS = 7
"""The largest sizes that fit across a terminal."""
_WITHOUT_A_FILE = ("dtype", "op", "max_n", "output", "json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="your own kernel, to check and then time, with the options of check",
    )
    add_kernel_options(parser)
    parser.add_argument(
        "--max-n",
        type=options.count,
        metavar="N",
        help="the largest size (default: 2^28 if it fits in memory; 2^22 with FILE)",
    )
    parser.add_argument(
        "-o", "--output", type=output_file, metavar="FILE", help="also write a .csv or .json file"
    )
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    suffix = Path(args.output).suffix.lower() if args.output else None
    if suffix not in (None, ".csv", ".json"):
        raise InputError(f"The file name {args.output} must end in .csv or .json.")
    return blaming_lines(args.file, lambda: _own_kernel(args)) if args.file else _ladder(args)


def _ladder(args: argparse.Namespace) -> int:
    if taken := [key for key, value in vars(args).items() if value and key not in _WITHOUT_A_FILE]:
        option = "-I" if taken[0] == "include" else "--" + taken[0].replace("_", "-")
        raise InputError(f"{option} is for timing your own kernel. Give its FILE, or leave {option} out.")
    chosen, device = options.given(args, "dtype", "op", "max_n"), gpu.find_device()
    if isinstance(device, gpu.Absent) and not chosen:
        results, why = (
            bench.recording(),
            f"{device.reason} So nothing was measured here: this is a recording.",
        )
    else:
        with progress_bar("Starting") as progress:
            results, why = bench.benchmark(**chosen, progress=progress), ""
    if not args.json:
        _print(results, why)
    _deliver(args, results.to_json(), results.to_csv())
    return 1 if results.wrong else 0


def _own_kernel(args: argparse.Namespace) -> int:
    from ..bench.own_kernel import time_kernel
    from ..own.checker.run import check
    from .report import finish

    source, settings = read_source(args.file), kernel_settings(args)
    require_gpu()
    if (report := check(source, repeats=1, **settings)).verdict != "correct":
        status = finish(report, args, name_of(args.file))
        complain("Only a correct kernel is timed.")
        return status or 1
    with progress_bar("Starting") as progress:
        placing = time_kernel(source, progress=progress, **settings, **options.given(args, "max_n"))
    if not args.json:
        contest = placing.contest
        show(styled(placing.origin.label, "bold"))
        _section(f"{contest.title}: {contest.values}", contest_table(contest))
        show("", styled(placing.summary, "bold"), *map(styled, placing.notes))
        show(styled(f"{tables.METHOD} {OWN_METHOD}", "dim"))
    _deliver(args, placing.to_json(), as_csv(placing.contest.measurements, placing.origin))
    return 0


def _deliver(args: argparse.Namespace, document: dict[str, Any], csv: str) -> None:
    if args.json:
        print_json(document)
    if args.output:
        is_csv = Path(args.output).suffix.lower() == ".csv"
        write_file(args.output, (csv if is_csv else json.dumps(document, indent=1) + "\n").encode())


def _print(results: bench.BenchmarkResults, why: str) -> None:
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
    if beyond := contests(results):
        _section(f"Beyond the sum: {beyond[0].values}", contest_table(*beyond))
    say()
    show(styled(tables.METHOD, "dim"), styled(f"Harris: {ladder.HARRIS_CREDIT}.", "dim"))
    show(*map(styled, results.skipped), *(styled(text, "bold red") for text in results.wrong))


def _section(title: str, content: tables.Table) -> None:
    say()
    show(styled(title, "bold"))
    table(content.rows, content.header, right=range(content.names, len(content.header)))

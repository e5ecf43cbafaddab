"""`reduction-lab run`: one built-in reduction."""

import argparse

from .. import explore
from ..analysis.report import Report
from ..kernels import CATALOGUE, OPS, algorithm_named
from . import options
from .output import progress_bar
from .report import finish

OPERATIONS = tuple(dict.fromkeys((*OPS, *(each.problem for each in CATALOGUE.values() if each.problem))))


def add_settings(parser: argparse.ArgumentParser) -> None:
    """What to run; `export` takes these too."""
    parser.add_argument("--algorithm", metavar="NAME", help=f"one of {', '.join(CATALOGUE)}")
    parser.add_argument(
        "--n", type=options.count_or_table, help="the array size, such as 1000, 2^20 or 1e6; or ROWSxCOLUMNS"
    )
    parser.add_argument(
        "--block", type=options.count, metavar="B", help="threads per block: a power of two, up to 1024"
    )
    parser.add_argument("--op", choices=OPERATIONS, help="the operation, for algorithms that offer several")
    options.add_data(parser)
    options.add_backend(parser)
    options.add_shown(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    options.add_save(parser)
    options.add_json(parser)


def report_of(args: argparse.Namespace) -> Report:
    names = "algorithm", "n", "block", "dtype", "op", "backend", "show_pass", "show_block"
    vectors = args.algorithm is not None and algorithm_named(args.algorithm).per is not None
    settings = options.given(args, *names) | options.data_arguments(args, args.dtype, vectors)
    if args.input is not None:
        settings["dtype"] = settings["data"].dtype.name
    with progress_bar("Running") as progress:
        return explore.run(**settings, progress=progress)


def main(args: argparse.Namespace) -> int:
    return finish(report_of(args), args)

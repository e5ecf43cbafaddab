"""`reduction-lab lesson`: list the classic bugs, run one or its fix, or record them all on a GPU."""

import argparse
import json
from difflib import unified_diff

from rich.markdown import Markdown
from rich.padding import Padding

from ..backends.model.schedule import SCHEDULES
from ..core.errors import InputError
from ..core.files import write_file
from ..figures.canvas.numbers import result_text
from ..figures.charts.histogram import Runs
from ..teaching.lessons import LESSONS, Case, lesson
from ..teaching.lessons.recordings import record, result_of
from . import options
from .output import print_json, progress_bar, say, show, styled, table
from .overwriting import output_file
from .report import finish

CASE = "variant", "n", "block", "data"
RUN = "schedule", "seed", "show_pass", "show_block"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="the lesson to run; leave it out for the list"
    )
    parser.add_argument("--fixed", action="store_true", help="run the fixed kernel instead of the faulty one")
    parser.add_argument("--variant", metavar="V", help="another faulty or fixed version; the list names them")
    parser.add_argument("--n", type=options.count, help="the array size")
    parser.add_argument("--block", type=options.count, metavar="B", help="threads per block")
    parser.add_argument("--data", metavar="PATTERN", help="another of the lesson's data patterns")
    parser.add_argument("--schedule", choices=SCHEDULES, help="run the CPU model with threads in this order")
    parser.add_argument("--seed", type=options.count, metavar="S", help="the seed of the random schedule")
    options.add_backend(parser)
    options.add_shown(parser)
    options.add_save(parser)
    options.add_json(parser)
    parser.add_argument(
        "--record",
        type=output_file,
        metavar="FILE",
        help="run every lesson on the GPU, and save the results that the app shows on machines without one",
    )


def main(args: argparse.Namespace) -> int:
    if args.record is not None:
        return _record(args)
    if args.name is None:
        return _list(args)
    if args.seed is not None and args.schedule != "random":
        raise InputError("--seed needs --schedule random. Add that, or leave --seed out.")
    settings = options.given(args, *CASE)
    case = Case.of(args.name, args.fixed, **settings)
    with progress_bar("Running") as progress:
        settings |= options.given(args, "backend", *RUN)
        report = lesson(args.name, args.fixed, **settings, progress=progress)
    if not args.json and not case.variant.fixed:
        show(styled(f'"{case.lesson.complaint}"', "italic"), "")
    status = finish(report, args, extra={"lesson": case.lesson.name, "variant": case.variant.name})
    if not args.json:
        if runs := Runs.of(report):
            show("", styled(f"{runs.headline} ({runs.origin.label}).", "bold"))
        _explain(case)
    return status


def _explain(case: Case) -> None:
    each = case.lesson
    parts = (
        [("The fix", each.cure)] if case.variant.fixed else [("Why", each.cause), ("On a GPU", each.today)]
    )
    if case.variant.remark:
        parts.append((case.variant.title, case.variant.remark))
    for heading, words in parts:
        show("", styled(heading, "bold"), Padding(Markdown(words), (0, 0, 0, 2)))
    if not case.variant.fixed:
        show("", styled(f"Next: reduction-lab lesson {each.name} --fixed", "dim"))
    elif each.topic != "rounding" and not case.variant.algorithm:
        before, after = (each.source(v).splitlines() for v in (each.faults[0], case.variant))
        colours = {"-": "red", "+": "green"}
        lines = list(unified_diff(before, after, n=1, lineterm=""))[3:]
        changes = (styled("  ..." if x[0] == "@" else f"  {x}", colours.get(x[0], "dim")) for x in lines)
        show("", *changes, wrap=False)


def _unused(args: argparse.Namespace) -> str | None:
    """The first of the given options that needs a lesson's name."""
    names = ["fixed"] if args.fixed else list(options.given(args, *CASE, *RUN, "save"))
    return f"--{names[0].replace('_', '-')}" if names else None


def _list(args: argparse.Namespace) -> int:
    if option := _unused(args):
        raise InputError(f"{option} needs a lesson's name. Choose from {', '.join(LESSONS)}.")
    if args.json:
        listed = [
            {
                "name": x.name,
                "title": x.title,
                "symptom": x.complaint,
                "variants": [v.name for v in x.variants],
            }
            for x in LESSONS.values()
        ]
        print_json({"lessons": listed})
        return 0
    rows = [
        (styled(x.name, "bold"), x.title, ", ".join(v.name for v in x.variants)) for x in LESSONS.values()
    ]
    table(rows, ("lesson", "what it is about", "variants"))
    say("\nRun one with `reduction-lab lesson NAME`, and its fix with `--fixed`.")
    return 0


def _record(args: argparse.Namespace) -> int:
    if args.name is not None or _unused(args) or args.backend == "model":
        raise InputError(
            "--record runs every lesson on the GPU at its own settings. Give no other option with it."
        )
    with progress_bar("Recording") as progress:
        document = record(progress)
    one_run_per_line = json.dumps(document).replace('{"key"', '\n{"key"')
    write_file(args.record, f"{one_run_per_line}\n".encode())
    if args.json:
        print_json(document)
        return 0
    rows = [
        (run["key"].rpartition(" data=")[0], run["error"] or _tally(run["histogram"]))
        for run in document["runs"]
    ]
    table(rows, ("run", "answers"))
    say(f"\nRecorded on {document['device']}, in {args.record}.")
    return 0


def _tally(histogram: list[tuple[object, int]]) -> str:
    shown = ", ".join(f"{result_text(result_of(answer), most=2)} × {runs}" for answer, runs in histogram[:3])
    return shown + (f" and {len(histogram) - 3} more" if len(histogram) > 3 else "")

"""`reduction-lab export`: a run, a lesson, a saved run or the workshop, as a file; or the whole site."""

import argparse
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..analysis.report import Report
from ..core.errors import InputError
from ..core.files import write_file
from ..core.text import counted, visible
from ..export.formats import (
    FORMATS,
    PICTURES,
    SIZES,
    ExportOptions,
    Progress,
    count_steps,
    format_of,
    render,
    size_text,
)
from ..figures.block.step_scenes import OVERLAYS, VIEWS
from ..figures.canvas.palette import PALETTES
from ..figures.sheets.sheet import joint_title
from . import options, run
from .output import progress_bar, say
from .overwriting import output_file

LOG_SECONDS = 2

RUN = "algorithm", "n", "block", "op", "dtype", "data", "input", "seed", "column", "decimal"
SHOWN = "show_pass", "show_block"
LESSON = "fixed", "with_fix", "variant", "schedule"
LOOK = "step", "overview", "size", "source", "theme", "overlay", "view"
TAKEN = {
    "site": (),
    "lesson": (*LESSON, "n", "block", "data", "seed", *SHOWN, *LOOK),
    "trace": LOOK,
    "workshop": (),
}
"""The options that go with each thing that can be exported in place of a run."""
WHY_NOT = {
    "lesson": "A lesson has its own kernel, type and operation",
    "trace": "A saved run keeps the settings and the block that it was recorded with",
    "workshop": "The tour has its own runs and pictures",
    "site": "The site has its own runs and pictures",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    endings = ", ".join(f".{kind}" for kind in FORMATS)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument(
        "-o",
        "--output",
        type=output_file,
        metavar="FILE",
        help=f"the file to write; its ending picks the format: {endings}",
    )
    where.add_argument("--site", metavar="DIR", help="write a static web site of many runs into this folder")
    parser.add_argument(
        "--address",
        metavar="URL",
        help="with --site: where it will be published; its notebook installs from there",
    )
    parser.add_argument(
        "--colab",
        metavar="URL",
        help="with --site: a copy of its starter.ipynb on GitHub, for an Open in Colab link",
    )
    parser.add_argument("--repository", metavar="URL", help="with --site: where visitors can get the source")
    parser.add_argument(
        "--live",
        action="store_true",
        help="with --site: run any setting in the visitor's browser; the build needs Node.js and a network",
    )
    run.add_settings(parser)
    subject = parser.add_argument_group("instead of a built-in run")
    one = subject.add_mutually_exclusive_group()
    one.add_argument(
        "--lesson", metavar="NAME", help="a lesson's faulty kernel; `reduction-lab lesson` lists them"
    )
    one.add_argument(
        "--trace", metavar="FILE", help="a run that --save wrote, such as one of your own kernel"
    )
    one.add_argument(
        "--workshop", action="store_true", default=None, help="the whole tour, as one .html file"
    )
    side = subject.add_mutually_exclusive_group()
    side.add_argument("--fixed", action="store_true", default=None, help="the lesson's fixed kernel")
    side.add_argument(
        "--with-fix", action="store_true", default=None, help="the faulty and the fixed kernel, side by side"
    )
    subject.add_argument("--variant", metavar="V", help="another faulty or fixed version of the lesson")
    subject.add_argument(
        "--schedule", metavar="NAME", help="the order in which the CPU model runs the lesson's threads"
    )

    look = parser.add_argument_group("what the file shows")
    look.add_argument("--step", type=options.count, metavar="K", help="show only this step, counted from 0")
    look.add_argument(
        "--overview", action="store_true", default=None, help="a picture of all passes and blocks"
    )
    look.add_argument(
        "--size", choices=SIZES, help="the shape of a picture: slide is 16:9 (the default), print is 300 dpi"
    )
    look.add_argument(
        "--source",
        action=argparse.BooleanOptionalAction,
        help="show the source code, with the current line highlighted; by default only .html does",
    )
    look.add_argument(
        "--theme", choices=PALETTES, help="light by default; an .html page follows its reader's setting"
    )
    look.add_argument(
        "--overlay",
        choices=OVERLAYS,
        help="what the cells show: their values (the default), or who uses them and how",
    )
    look.add_argument(
        "--view", choices=VIEWS, help="by default, the tree if its numbers fit, and otherwise the close-up"
    )


def main(args: argparse.Namespace) -> int:
    _refuse_misfits(args)
    if args.site is not None:
        return _export_site(args)
    kind, chosen = format_of(args.output), ExportOptions(**options.given(args, *LOOK))
    if args.workshop and kind != "html":
        raise InputError(
            f"The workshop is exported as one offline page. End the name with .html, not .{kind}."
        )
    chosen.check(kind)
    reports = [] if args.workshop else _reports(args)
    with _progress() as progress:
        if args.workshop:
            from ..teaching.workshop.offline import tour_html

            content = tour_html(backend=args.backend, progress=progress).encode()
        else:
            content = render(reports, kind, chosen, progress=progress)
    write_file(args.output, content)
    say(f"Wrote {args.output} ({size_text(len(content))}): {_described(reports, kind, chosen)}.")
    for note in filter(None, [getattr(args, "reading", ""), *(r.trace.unfinished for r in reports)]):
        say(note)
    return 0


def _export_site(args: argparse.Namespace) -> int:
    from ..teaching.site.build import all_jobs, build
    from ..teaching.site.downloads import Addresses

    addresses = Addresses(args.address or "", args.repository or "", args.colab or "")
    with _progress() as progress:
        built = build(args.site, all_jobs(args.backend, args.live), addresses, progress, args.live)
    say(f"Wrote {args.site} ({size_text(built.size)}): {counted(built.views, 'view')}, for any web host.")
    say(
        f"To look at it: python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(built.folder))}"
    )
    return 0


@contextmanager
def _progress() -> Iterator[Progress]:
    with progress_bar("Exporting") as bar:
        yield bar if sys.stderr.isatty() else _progress_in_lines()


def _progress_in_lines() -> Progress:
    """Progress as a line every few seconds, for a log, where a bar cannot be drawn."""
    last = time.monotonic()

    def progress(fraction: float, text: str = "") -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_SECONDS:
            last = time.monotonic()
            print(f"{fraction:4.0%} {visible(text)}", file=sys.stderr, flush=True)

    return progress


def _refuse_misfits(args: argparse.Namespace) -> None:
    subjects = iter(options.given(args, *TAKEN))
    subject = next(subjects, None)
    for name in (*subjects, *options.given(args, *RUN, *SHOWN, *LESSON, *LOOK)):
        flag = "--" + name.replace("_", "-")
        if subject is None and name in LESSON:
            raise InputError(f"{flag} goes with a lesson. Name one with --lesson.")
        if subject is not None and name not in TAKEN[subject]:
            raise InputError(f"{flag} does not go with --{subject}. {WHY_NOT[subject]}: leave {flag} out.")
    for name in options.given(args, "address", "colab", "repository") if subject != "site" else ():
        raise InputError(f"--{name} goes with --site.")
    if args.live and subject != "site":
        raise InputError("--live goes with --site.")
    if args.lesson is not None and args.seed is not None and args.schedule != "random":
        raise InputError("With --lesson, --seed needs --schedule random. Add that, or leave --seed out.")


def _reports(args: argparse.Namespace) -> list[Report]:
    if args.trace is not None:
        from ..analysis.saved_run import open_saved_run

        return [open_saved_run(args.trace)]
    if args.lesson is None:
        return [run.report_of(args)]
    from ..teaching.lessons import Case, lesson

    settings = options.given(args, "n", "block", "data", "schedule", "seed", "backend", *SHOWN)
    sides = [(bool(args.fixed), args.variant)]
    if args.with_fix:
        names_fix = Case.of(args.lesson, False, args.variant).variant.fixed
        sides = [(fixed, args.variant if fixed == names_fix else None) for fixed in (False, True)]
    with progress_bar("Running") as progress:
        return [
            lesson(args.lesson, fixed, variant=name, **settings, progress=progress) for fixed, name in sides
        ]


def _described(reports: list[Report], kind: str, chosen: ExportOptions) -> str:
    if not reports:
        return "the workshop's tour, which works offline"
    count = count_steps(reports)
    if chosen.overview:
        what = "the whole reduction"
    elif chosen.step is not None and kind != "html":
        what = f"step {chosen.step} (steps count from 0 to {count - 1})"
    else:
        what = counted(count, "step") + (" in one figure" if kind in PICTURES else "")
    origins = " and ".join(dict.fromkeys(report.trace.origin.label for report in reports))
    return f"{joint_title([report.trace.title for report in reports])}, {what} [{origins}]"

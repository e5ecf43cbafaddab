"""`reduction-lab profile FILE`: how fast a kernel is, what limits it, and what to change."""

import argparse
import shlex

from rich.text import Text

from ..analysis.limits import wording
from ..analysis.limits.speed import Speed, SpeedChange
from .kernel_options import add_kernel_options, kernel_settings
from .options import add_backend, add_json, given
from .output import complain, print_json, progress_bar, show, show_indented, styled, table
from .source_file import blaming_lines, name_of, read_source

_BAR = 36


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a kernel, whole program or notebook; - reads stdin")
    add_kernel_options(parser)
    add_backend(parser)
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    return blaming_lines(args.file, lambda: _profile(args))


def _profile(args: argparse.Namespace) -> int:
    from ..bench.profiler.profile import profile
    from .report import render

    source, settings = read_source(args.file), kernel_settings(args) | given(args, "backend")
    with progress_bar("Profiling") as progress:
        found = profile(source, progress=progress, **settings)
    if args.json:
        print_json(found.to_json())
    elif found.speed:
        show(styled(f"{found.report.trace.title} · {found.speed.launch}", "bold"))
        _print(found.speed, name_of(args.file))
    else:
        render(found.report, name_of(args.file))
        show("", styled("A kernel is profiled only once its check passes.", "bold"))
    if found.report.trace.checked == "incomplete":
        complain(f"The check did not finish. {found.report.trace.unfinished}")
    return found.exit_status


def _print(speed: Speed, path: str) -> None:
    estimate, limit = speed.estimate, speed.estimate.limit
    show("", styled("How fast is it?", "bold"))
    show_indented(styled(f"{speed.headline} {speed.standing}"), 2)
    _bars([(each.label, each.kind, each.microseconds) for each in speed.times])
    show_indented(styled(wording.KNOWN_ERROR, "dim"), 2)

    show("", styled("What limits it?", "bold"))
    place = f"{path}:{limit.line}: " if limit.line else ""
    show_indented(styled(place, "bold") + styled(limit.title, "bold yellow"), 2)
    if limit.line:
        code = estimate.kernel.source.splitlines()[limit.line - 1].strip()
        show(styled(f"{limit.line:>6} │ {code}", "blue"), wrap=False)
    show_indented(styled(f"{limit.why} {speed.next_limit}"), 2)
    _bars(
        [
            (b.title, f"line {b.line}" if b.line and b.microseconds else "", b.microseconds)
            for b in estimate.bounds
        ]
    )
    show_indented(styled(wording.CHART, "dim"), 2)

    show("", styled("What should I change?", "bold"))
    for number, change in enumerate(speed.advice, 1):
        show_indented(styled(f"{number}. {change.text}"), 2)
        _how(change, speed)
    if not speed.advice:
        show_indented(styled(speed.without_advice, "green" if speed.is_done else ""), 2)
    show("", *(styled(note, "dim") for note in speed.notes))


def _how(change: SpeedChange, speed: Speed) -> None:
    if change.settings:
        settings = {"n": speed.settings["n"], **dict(change.settings)}
        words = shlex.join(word for name, value in settings.items() for word in (f"--{name}", value))
        show_indented(styled(f"To try it: {words}", "dim"), 5)
    if change.example:
        lines = change.example.source.rstrip().splitlines()
        show("", *(styled(f"       {line}", "blue") for line in lines), "", wrap=False)


def _bars(rows: list[tuple[str, str, float]]) -> None:
    """Each row is a label, a remark and a time. The first is the one that matters."""
    longest = max(time for _, _, time in rows)

    def bar(time: float, style: str) -> Text:
        return styled("█" * max(round(_BAR * time / longest), 1) if time else "", style)

    table(
        (
            (
                label,
                styled(remark, "dim"),
                wording.time_text(time) if time else "none",
                bar(time, "dim" if index else "blue"),
            )
            for index, (label, remark, time) in enumerate(rows)
        ),
        header=("", "", "", ""),
        right=(2,),
    )

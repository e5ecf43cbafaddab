"""An exercise's marks in the terminal, as `exercise` and `check --exercise` print them."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from .output import progress_bar, say, show, styled, table
from .source_file import name_of

if TYPE_CHECKING:
    from ..teaching.workshop import Marking


def mark_source(exercise: str, source: str | bytes, args: argparse.Namespace) -> int:
    from ..teaching.workshop import exercise_named, mark
    from ..teaching.workshop.last_hint import last_hint
    from .fix import print_fix

    path, task = name_of(args.file), exercise_named(exercise)
    with progress_bar("Marking") as progress:
        marking = mark(task, source, filename=path, backend=args.backend, progress=progress)
        fix_result = last_hint(task, source, marking, path, progress) if args.fix else None
    status = print_marks(
        marking, args, path, extra={"fix": fix_result.fix and fix_result.fix.to_json()} if fix_result else {}
    )
    if fix_result and not args.json:
        print_fix(fix_result)
    return status


def print_marks(
    marking: Marking,
    args: argparse.Namespace,
    path: str | None,
    remark: str = "",
    extra: dict[str, Any] | None = None,
) -> int:
    """The run that is shown, as `check` prints it, and then the marks."""
    from .report import finish

    finish(marking.report, args, path, {"exercise": marking.to_json(), **(extra or {})})
    if not args.json:
        rows = [
            (
                m.trial.title,
                m.launch,
                styled(f"✗ {m.fault}", "red") if m.fault else styled("✓", "green"),
            )
            for m in marking.marks
        ]
        say()
        table(rows, ("input", "launch", "mark"))
        show("", styled(marking.summary, "bold green" if marking.passed else "bold red"))
        if marking.shown.failure and marking.shown.failure.what:
            show(styled(marking.shown.failure.what))
        if remark:
            show(styled(remark.replace("**", "")))
    return marking.exit_status

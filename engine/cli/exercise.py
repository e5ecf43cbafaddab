"""`reduction-lab exercise [NAME [FILE]]`: list the workshop's exercises, print one, or mark an answer."""

from __future__ import annotations

import argparse
import textwrap
from typing import TYPE_CHECKING

from ..core.errors import InputError
from .marks import mark_source, print_marks
from .options import add_backend, add_json
from .output import print_json, say, table
from .source_file import blaming_lines, read_source

if TYPE_CHECKING:
    from ..teaching.workshop.exercises import Exercise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the exercise; alone, it prints the starter")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("file", nargs="?", metavar="FILE", help="your answer, to be marked; - reads stdin")
    what.add_argument("--hints", action="store_true", help="print the hints")
    what.add_argument(
        "--edits", action="store_true", help="list the ready-made edits, which need no compiler"
    )
    what.add_argument("--edit", metavar="LETTER", help="mark one of those edits")
    what.add_argument("--solution", action="store_true", help="print the solution")
    parser.add_argument("--fix", action="store_true", help="the last hint: a change with which FILE passes")
    add_backend(parser)
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    from ..teaching.workshop.exercises import EXERCISES, edit_named, exercise_named, mark_edit

    if args.fix and args.file is None:
        raise InputError("--fix fixes an answer of your own. Give the exercise's name, and then your file.")
    if args.name is None:
        if args.hints or args.edits or args.edit or args.solution:
            raise InputError(f"Say which exercise. Choose from {', '.join(EXERCISES)}.")
        return _list(list(EXERCISES.values()), args.json)
    exercise = exercise_named(args.name)
    if args.file is not None:
        return blaming_lines(args.file, lambda: mark_source(exercise.name, read_source(args.file), args))
    if args.edit is not None:
        edit = edit_named(exercise, args.edit)
        return print_marks(mark_edit(exercise, edit, backend=args.backend), args, None, edit.remark)
    text = _text(exercise, args)
    print_json({"exercise": exercise.name, "text": text}) if args.json else say(text.rstrip("\n"))
    return 0


def _list(exercises: list[Exercise], as_json: bool) -> int:
    if as_json:
        print_json({"exercises": [{"name": e.name, "title": e.title, "task": e.task} for e in exercises]})
        return 0
    table([(e.name, e.title, e.minutes) for e in exercises], ("exercise", "title", "minutes"), right=[2])
    say(
        "\nStart one:  reduction-lab exercise NAME > answer.py\n"
        "Mark it:    reduction-lab exercise NAME answer.py"
    )
    return 0


def _text(exercise: Exercise, args: argparse.Namespace) -> str:
    from ..teaching.workshop.exercises import lettered

    if args.hints:
        return "\n".join(f"{number}. {hint}" for number, hint in enumerate(exercise.hints, 1))
    if args.edits:
        edits = [f"{letter}:\n{edit.code}" for letter, edit in lettered(exercise).items()]
        return "\n\n".join([f"Each replaces:\n{exercise.gap}", *edits, "Mark one with --edit LETTER."])
    words = (
        exercise.solution.remark.replace("**", "") if args.solution and exercise.solution else exercise.task
    )
    comment = textwrap.fill(f"{exercise.title}. {words}", 90, initial_indent="# ", subsequent_indent="# ")
    return f"{comment}\n{exercise.edited(exercise.solution) if args.solution else exercise.starter}"

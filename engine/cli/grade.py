"""`reduction-lab grade TASK.toml FILE_OR_FOLDER_OR_ZIP...`: mark kernels against a teacher's task."""

import argparse
import sys
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

from ..compiler.numba.built_in import compiler_version
from ..compiler.nvrtc import NO_COMPILER
from ..core.choices import whole
from ..core.errors import CompileError, InputError
from ..core.files import write_file
from ..core.text import counted, visible
from ..teaching.grading.batch import MOST_JOBS, grade
from ..teaching.grading.marks_file import as_json, writer_for
from ..teaching.grading.row import MarkRow
from ..teaching.grading.submissions import gather
from ..teaching.grading.task import Task
from ..teaching.grading.task_file import read_task
from .options import add_json
from .output import complain, print_json, progress_bar, say, show, styled, table
from .overwriting import output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK.toml", help="what is asked for; its reference is run as it is")
    parser.add_argument(
        "files", nargs="+", metavar="FILE_OR_FOLDER_OR_ZIP", help="Numba, CUDA C++ or Triton submissions"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=output_file,
        metavar="MARKS",
        help="one row per file: .csv, .json or JUnit .xml",
    )
    parser.add_argument(
        "--feedback", metavar="DIR", help="a page for each file (default: marks-feedback, for -o marks.csv)"
    )
    parser.add_argument(
        "--seed", type=int, metavar="S", help="the data's seed (default: the task's, or a new one)"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="J", help="files marked at once (default: one per core, up to 8)"
    )
    add_json(parser)


def main(args: argparse.Namespace) -> int:
    writer = writer_for(args.output) if args.output else None
    jobs = None if args.jobs is None else whole(args.jobs, "--jobs", 1, MOST_JOBS)
    task = read_task(args.task, Task, args.seed)
    if not compiler_version():
        raise CompileError(NO_COMPILER)
    pages = _pages(args)
    written = [Path(each).expanduser() for each in (args.output, pages) if each]
    submissions = gather(args.files, [*task.files, *written])
    total = sum(not each.skipped for each in submissions)
    if pages:
        _make_folder(pages)

    with progress_bar("Marking") as progress:
        counter = count(1)

        def finished(row: MarkRow) -> None:
            words = f"Marked {(done := next(counter)):,} of {total:,}"
            progress(done / total, words)
            if not sys.stderr.isatty():  # where there is no bar, as in a CI log
                print(visible(f"{words}: {row.file}"), file=sys.stderr, flush=True)

        progress(0)
        rows = grade(task, submissions, pages, jobs, finished)
    if writer:  # first, so that nothing which goes wrong with the terminal loses the marks
        _write_marks(args.output, writer(task, rows), rows)
    for row in (row for row in rows if row.feedback_error):
        complain(f"{row.file} is marked, but has no feedback page. {row.feedback_error}")
    if args.json:
        print_json(as_json(task, rows))
    else:
        _print(rows)
        say(f"The data's seed was {task.seed}; --seed {task.seed} gives the same marks again.")
    if not args.json:
        say(
            f"Wrote {' and '.join(map(str, written))}."
            if written
            else "-o marks.csv also writes feedback pages."
        )
    return int(not all(row.passed or row.status == "skipped" for row in rows))


def _write_marks(file: str, content: bytes, rows: list[MarkRow]) -> None:
    try:
        write_file(file, content)
    except InputError:
        with redirect_stdout(sys.stderr):  # they can still be read from the screen
            _print(rows)
        raise


def _pages(args: argparse.Namespace) -> Path | None:
    if args.feedback or not args.output:
        return Path(args.feedback).expanduser() if args.feedback else None
    marks = Path(args.output).expanduser()
    return marks.with_name(f"{marks.stem}-feedback")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder} for the feedback: {error.strerror}.") from None


def _print(rows: list[MarkRow]) -> None:
    signs = {"passed": styled("✓", "green"), "skipped": styled("-", "dim")}
    table(
        [(signs.get(row.status, styled("✗", "red")), row.file, row.reason) for row in rows],
        ("", "file", "reason"),
    )
    passed, skipped = sum(row.passed for row in rows), sum(row.status == "skipped" for row in rows)
    more = f" {skipped:,} more had nothing to mark." if skipped else ""
    show("", styled(f"{passed:,} of {counted(len(rows) - skipped, 'file')} passed.{more}", "bold"))

"""Marks many submissions side by side, each in a process that it may hang or crash at its own cost alone."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from pathlib import Path

from ...compiler import limits
from ...core import worker
from ...core.errors import LabError
from ...core.files import write_file
from ...core.worker.pool import Pool, room_for_workers
from .feedback import feedback_page
from .last_definition import last_definitions
from .marking import mark
from .row import MarkRow
from .submissions import Submission
from .task import Task

MOST_JOBS = 64
_MEMORY = 3 * worker.GIGABYTE
_FILES_PER_JOB = 4
"""For fewer files per job, starting another compiler takes longer than it saves."""


def grade(
    task: Task,
    submissions: Sequence[Submission],
    pages: Path | None = None,
    jobs: int | None = None,
    finished: Callable[[MarkRow], object] = lambda row: None,
) -> list[MarkRow]:
    """A row for each, in their order. Their feedback goes into the folder `pages`."""
    rows = {
        each: MarkRow(each.file, "skipped", f"Not marked. {each.skipped}")
        for each in submissions
        if each.skipped
    }
    to_mark = [each for each in submissions if not each.skipped]
    count = min(jobs or min(room_for_workers(), math.ceil(len(to_mark) / _FILES_PER_JOB)), len(to_mark))
    with Pool([worker.Worker("marker", _MEMORY, _own_compiler, computes=True) for _ in range(count)]) as pool:
        waiting = {pool.submit(_graded, task, each, bool(pages)): each for each in to_mark}
        for future in as_completed(waiting):
            submission, (row, page) = waiting.pop(future), future.result()
            rows[submission] = _with_page(row, pages / submission.page, page) if pages else row
            finished(rows[submission])
    return [rows[submission] for submission in submissions]


def _with_page(row: MarkRow, path: Path, page: str) -> MarkRow:
    """A page that cannot be written costs neither its own mark nor any other."""
    try:
        write_file(path, page.encode(errors="replace"))
    except LabError as error:
        return replace(row, feedback_error=str(error))
    return replace(row, feedback=str(path))


def _graded(
    marker: worker.Worker, task: Task, submission: Submission, with_page: bool
) -> tuple[MarkRow, str]:
    marked: list[MarkRow] = []
    try:
        if submission.error:
            raise submission.error
        page = marker.call(_mark, task, submission, with_page, seconds=_seconds(task), progress=marked.append)
        return marked[0], page
    except LabError as error:
        row = marked[0] if marked else MarkRow.of_error(submission.file, error)
        return row, feedback_page(task, row, Path(row.file).name)


def _seconds(task: Task) -> float:
    """For all of one submission's runs, and its page. Each run has a limit of its own besides."""
    return 2 * limits.COMPILE_SECONDS + 2 * sum(map(task.seconds_for, task.trials))


def _own_compiler() -> None:
    worker.PASTED.unshare()


def _mark(task: Task, submission: Submission, with_page: bool, progress: Callable[[MarkRow], object]) -> str:
    """The row goes ahead of the page, so that a run too long to draw still keeps its mark."""
    name = Path(submission.file).name
    source: str | bytes = submission.content
    if submission.name.endswith(".ipynb"):
        source = last_definitions(submission.content, task.kernel)
    marking = mark(
        task, source, filename=submission.name.removesuffix(".ipynb"), backend="model", every=False
    )
    progress(row := MarkRow.of(submission.file, marking))
    return feedback_page(task, row, name, marking) if with_page else ""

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
from .marking import mark
from .row import MarkRow
from .submissions import Submission
from .task import Task

MOST_JOBS = 64
_MEMORY = 3 * worker.GIGABYTE
_FILES_A_JOB = 4
"""For fewer files per job, starting another compiler takes longer than it saves."""


def grade(
    task: Task,
    submissions: Sequence[Submission],
    pages: Path | None = None,
    jobs: int | None = None,
    finished: Callable[[MarkRow], object] = lambda row: None,
) -> list[MarkRow]:
    """A row for each, in their order. Their feedback goes into the folder `pages`."""
    usual = min(room_for_workers(), math.ceil(len(submissions) / _FILES_A_JOB))
    count, rows = min(jobs or usual, len(submissions)), {}
    with Pool([worker.Worker("marker", _MEMORY, _own_compiler, computes=True) for _ in range(count)]) as pool:
        waiting = {pool.submit(_graded, task, each, bool(pages)): each for each in submissions}
        for future in as_completed(waiting):
            submission, (row, page) = waiting.pop(future), future.result()
            if pages:
                write_file(pages / submission.page, page.encode())
                row = replace(row, feedback=str(pages / submission.page))
            rows[submission] = row
            finished(row)
    return [rows[submission] for submission in submissions]


def _graded(
    marker: worker.Worker, task: Task, submission: Submission, with_page: bool
) -> tuple[MarkRow, str]:
    marked: list[MarkRow] = []
    try:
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
    marking = mark(task, submission.read(), filename=name, backend="model", every=False)
    progress(row := MarkRow.of(submission.file, marking))
    return feedback_page(task, row, name, marking) if with_page else ""

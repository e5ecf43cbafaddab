"""Marks many submissions side by side, each in a process that it may hang or crash at its own cost alone."""

import math
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

import psutil

from .. import worker
from ..core.errors import LabError
from ..core.files import write_file
from ..own import limits
from .feedback import feedback_page
from .marking import mark
from .row import Row
from .submissions import Submission
from .task import Task

MOST_JOBS = 64
_MEMORY = 3 * worker.GIGABYTE
_FILES_A_JOB = 4
"""For fewer, starting another compiler takes longer than it saves."""


def grade(
    task: Task,
    submissions: Sequence[Submission],
    pages: Path | None = None,
    jobs: int | None = None,
    finished: Callable[[Row], object] = lambda row: None,
) -> list[Row]:
    """A row for each, in their order. Their feedback goes into the folder `pages`."""
    markers = [
        worker.Worker("marker", _MEMORY, _own_compiler, computes=True)
        for _ in range(min(jobs or _usual_jobs(len(submissions)), len(submissions)))
    ]
    idle: queue.SimpleQueue[worker.Worker] = queue.SimpleQueue()
    for marker in markers:
        idle.put(marker)

    def graded(submission: Submission) -> tuple[Row, str]:
        marker, marked = idle.get(), list[Row]()
        try:
            page = marker.call(
                _mark, task, submission, bool(pages), seconds=_seconds(task), progress=marked.append
            )
            return marked[0], page
        except LabError as error:
            row = marked[0] if marked else Row.of_error(submission.file, error)
            return row, feedback_page(task, row, Path(row.file).name)
        finally:
            idle.put(marker)

    threads, rows = ThreadPoolExecutor(len(markers)), {}
    try:
        waiting = {threads.submit(graded, submission): submission for submission in submissions}
        for future in as_completed(waiting):
            submission, (row, page) = waiting.pop(future), future.result()
            if pages:
                write_file(pages / submission.page, page.encode())
                row = replace(row, feedback=str(pages / submission.page))
            rows[submission] = row
            finished(row)
        return [rows[submission] for submission in submissions]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for marker in markers:
            marker.stop()


def _usual_jobs(files: int) -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    room = psutil.virtual_memory().available // worker.GIGABYTE
    return max(min(cores, room, math.ceil(files / _FILES_A_JOB), 8), 1)


def _seconds(task: Task) -> float:
    """For all of one submission's runs, and its page. Each run has a limit of its own besides."""
    return 2 * limits.COMPILE_SECONDS + 2 * sum(map(task.seconds_for, task.trials))


def _own_compiler() -> None:
    worker.PASTED.unshare()


def _mark(task: Task, submission: Submission, with_page: bool, progress: Callable[[Row], object]) -> str:
    """The row goes ahead of the page, so that a run too long to draw still keeps its mark."""
    name = Path(submission.file).name
    marking = mark(task, submission.read(), filename=name, backend="model", every=False)
    progress(row := Row.of(submission.file, marking))
    return feedback_page(task, row, name, marking) if with_page else ""

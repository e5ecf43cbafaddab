"""A teacher's tasks as further exercises. Only whoever starts the server names them, never a page."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...core.errors import InputError
from ..grading.task_file import read_task
from .exercises import Exercise
from .tour import TOUR

VARIABLE = "REDUCTION_LAB_TASKS"
PART = "Assignments"


def serve(files: Sequence[str]) -> dict[str, Exercise]:
    """The environment carries them to the processes that mark."""
    os.environ[VARIABLE] = os.pathsep.join(str(Path(file).expanduser().absolute()) for file in files)
    return served()


def served() -> dict[str, Exercise]:
    return _read(os.environ.get(VARIABLE, ""))


@cache
def _read(files: str) -> dict[str, Exercise]:
    found: dict[str, Exercise] = {}
    for file in filter(None, files.split(os.pathsep)):
        exercise = read_task(file, Exercise)
        # A link that is only a number counts the stops.
        name = re.sub(r"^(?=\d+$)", "task-", re.sub(r"[^\w-]+", "-", exercise.name))
        if name in TOUR or name in found:
            raise InputError(f"{file}: The Workshop already has a stop called {name}. Rename the file.")
        found[name] = replace(exercise, name=name)
    return found

"""The exercises: tasks that the tour shows. Each is a file of tasks/, and has its starter in kernels/."""

from functools import partial
from pathlib import Path

from ...compiler.numba.recipe import Recipe
from ...core.errors import InputError
from ...core.text import quoted
from ...own.checker.shipped import recipe_for, survey_shipped
from ..grading.marking import Marking, Progress, mark, mark_compiled
from ..grading.task import Edit, Task
from ..grading.task_file import read_task

TASKS = Path(__file__).with_name("tasks")


class Exercise(Task):
    @property
    def task(self) -> str:
        return self.text or self.demands

    @property
    def solution(self) -> Edit | None:
        return next((edit for edit in self.edits if edit.solves), None)

    def edited(self, edit: Edit | None) -> str:
        """With None, the starter."""
        return self.starter.replace(self.gap, edit.code, 1) if edit else self.starter

    def recipes(self) -> list[Recipe]:
        settings = self.settings(self.trials[0])
        return [recipe_for(self.edited(edit), **settings) for edit in (None, *self.edits)]


EXERCISES = {
    name: read_task(TASKS / f"{name}.toml", Exercise)
    for name in (
        "finish-the-tree",
        "one-total",
        "mend-the-max",
        "mend-the-barrier",
        "stride-the-grid",
        "mend-the-scan",
    )
}


def mark_edit(
    exercise: Exercise, edit: Edit | None, *, backend: str = "auto", progress: Progress | None = None
) -> Marking:
    """A ready-made edit, or with None the starter. The package's own need no compiler."""
    source = exercise.edited(edit)
    if exercise not in EXERCISES.values():
        return mark(exercise, source, backend=backend, progress=progress)
    return mark_compiled(exercise, partial(survey_shipped, source), backend, progress)


def exercise_named(name: str) -> Exercise:
    if name not in EXERCISES:
        raise InputError(f"There is no exercise {quoted(name)}. Choose from {', '.join(EXERCISES)}.")
    return EXERCISES[name]


def edit_named(exercise: Exercise, letter: str) -> Edit:
    by_letter = lettered(exercise)
    if letter.upper() not in by_letter:
        raise InputError(f"{exercise.name} has no edit {quoted(letter)}. Choose from {', '.join(by_letter)}.")
    return by_letter[letter.upper()]


def lettered(exercise: Exercise) -> dict[str, Edit]:
    return {chr(ord("A") + index): edit for index, edit in enumerate(exercise.edits)}

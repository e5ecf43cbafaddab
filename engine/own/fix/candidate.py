"""A candidate for a fix: the user's kernel after some edits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...compiler.syntax.changes import Change, applied, before
from .edits.edit import Edit


@dataclass(frozen=True)
class FixStep:
    edit: Edit
    """The edit's positions refer to the text after the earlier steps."""
    kind: str
    """The kind of the finding that the edit is meant to fix."""
    seen_at: str = ""
    """The input at which the sweep made that finding. It is empty for the user's own input."""


@dataclass(frozen=True, eq=False)
class Candidate:
    original: str
    steps: tuple[FixStep, ...] = ()

    @cached_property
    def text(self) -> str:
        text = self.original
        for step in self.steps:
            text = applied(text, step.edit.changes)
        return text

    @property
    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for step in self.steps:
            settings = joined(settings, step.edit.settings)
        return settings

    @property
    def key(self) -> tuple[str, str]:
        return self.text, str(sorted(self.settings.items()))

    def then(self, step: FixStep) -> "Candidate":
        return Candidate(self.original, (*self.steps, step))

    def advice(self, index: int) -> str:
        """What a step does and why, with the line in the user's own text."""
        edit = self.steps[index].edit
        position = edit.at
        for step in reversed(self.steps[:index]):
            position, _ = before(step.edit.changes, position)
        line = self.original.count("\n", 0, position) + 1
        return f"{edit.advice.replace('@', f'line {line}')}, {edit.why}"

    def shorter(self) -> Iterator["Candidate"]:
        """Each candidate that has one earlier step less. A step whose text a later one changes must stay."""
        for index in range(len(self.steps) - 1):
            dropped, later = list(self.steps[index].edit.changes), []
            for step in self.steps[index + 1 :]:
                if not (edit := _without(dropped, step.edit)):
                    break
                later.append(replace(step, edit=edit))
                dropped = [_shifted(change, edit.changes) for change in dropped]
            else:
                yield Candidate(self.original, (*self.steps[:index], *later))


def _without(dropped: Sequence[Change], edit: Edit) -> Edit | None:
    """Moves the edit to a text without the dropped changes. Returns None if it touches one of them."""
    moved = []
    for change in edit.changes:
        (start, starts_within), (end, ends_within) = (
            before(dropped, change.start),
            before(dropped, change.end),
        )
        if starts_within or ends_within or end - start != change.end - change.start:
            return None
        moved.append(Change(start, end, change.text))
    return replace(edit, changes=moved, at=before(dropped, edit.at)[0])


def _shifted(change: Change, others: Sequence[Change]) -> Change:
    growth = sum(len(other.text) - (other.end - other.start) for other in others if other.end <= change.start)
    return Change(change.start + growth, change.end + growth, change.text)


def joined(settings: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Merges two sets of keywords of `check`. The entries under `args` are merged too."""
    args = {**(settings.get("args") or {}), **(more.get("args") or {})}
    return {**settings, **more} | ({"args": args} if args else {})

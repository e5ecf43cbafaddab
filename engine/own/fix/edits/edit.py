"""What goes to the worker to have edits proposed, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....compiler.syntax.changes import Change
from ....core.trace.hazards import Hazard


@dataclass(frozen=True)
class Symptoms:
    """What a check found, and the launch that it ran."""

    kernel: str
    faults: tuple[tuple[Hazard, ...], ...]
    """The hazards of each finding, with its main one first."""
    op: str | None
    operator: str | None
    """The operation that combines two partial results, if the problem has only one."""
    shape: tuple[int, ...]
    block: tuple[int, ...]
    grid: tuple[int, ...]
    shared_bytes: int
    shared_needed: int
    roles: Mapping[str, str]
    dtypes: Mapping[str, str]
    """The keys of `roles` and `dtypes` are the names of the kernel's parameters."""
    result: str
    passes: str | None
    assumed: frozenset[str]
    """The settings that neither the user nor the host code gave."""
    swept: bool = False
    """Whether the sweep chose the size, the grid and the data."""


@dataclass(frozen=True)
class Edit:
    advice: str
    """What to do, in the imperative, where `@` stands for the line at `at`."""
    why: str
    """The reason, as a clause that follows the advice."""
    at: int
    changes: Sequence[Change]
    cost: float = 1.0
    """How large and how unlikely the edit is. Cheaper edits are tried first."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of `check` that change with the edit."""
    duty: str = ""
    """What the host code must then do, which no check can see."""
    guess: bool = False
    """Whether only a comparison with the right answer can justify it."""
    fault: int = 0
    """The index, in `Symptoms.faults`, of the fault that it is meant to fix."""

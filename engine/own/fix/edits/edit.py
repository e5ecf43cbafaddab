"""What goes to the worker to have edits proposed, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....compiler.syntax.changes import Change
from ....core.trace.hazards import Hazard


@dataclass(frozen=True)
class Symptoms:
    """What a check found, and of which launch."""

    kernel: str
    faults: tuple[tuple[Hazard, ...], ...]
    """Those of each finding, the plainest first."""
    op: str | None
    operator: str | None
    """What joins two partial results, if the problem has just one such."""
    shape: tuple[int, ...]
    block: tuple[int, ...]
    grid: tuple[int, ...]
    shared_bytes: int
    shared_needed: int
    roles: Mapping[str, str]
    dtypes: Mapping[str, str]
    """Both go by the kernel's parameters."""
    result: str
    passes: str | None
    assumed: frozenset[str]
    """The settings that neither the user nor the host code gave."""
    swept: bool = False
    """Whether the sweep chose the size, the grid and the data."""


@dataclass(frozen=True)
class Edit:
    advice: str
    """What to do, as an order, in which `@` stands for the line at `at`."""
    why: str
    """A clause that goes on from there."""
    at: int
    changes: Sequence[Change]
    cost: float = 1.0
    """How large and how unlikely it is."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `check`."""
    duty: str = ""
    """What the host code must then do, which no check can see."""
    guess: bool = False
    """Whether only a comparison with the right answer can justify it."""
    fault: int = 0
    """Which of the faults it answers."""

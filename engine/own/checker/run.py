"""Runs a prepared kernel with every hazard check on."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...analysis.report import Report
from ...core.choices import whole
from ...core.errors import InputError, addressing
from ...core.wording import Audience, worded
from ...running.execute import execute
from .. import limits
from .prepare import Prepared, prepare

REPEATS = 200


def check(
    source: Any,
    *,
    filename: str = "",
    backend: str = "auto",
    show_pass: int | None = None,
    show_block: int | None = None,
    repeats: int = REPEATS,
    seconds: float = limits.RUN_SECONDS,
    audience: Audience = "python",
    progress: Callable[..., None] | None = None,
    **settings: Any,
) -> Report:
    """Compile a reduction kernel, run it, and report what is wrong with it.

    `source` is Numba or CUDA C++ text (a whole program will do: its host code is never run), or a
    `@cuda.jit` function. `n` and `block` are required. The other settings are `grid`, `shared_bytes`,
    `dtype`, `op`, `data` (a pattern's name or an array), `seed`, `result`, `kernel`, `args` and `passes`;
    the report's `notes` say what was chosen for those left out. On a GPU the kernel runs `repeats` times.
    The shown block is that of the first finding, unless one is chosen.
    """
    with addressing(audience):
        run = Run(backend, show_pass, show_block, repeats, seconds, audience)
        return run.report(prepare(source, filename=filename, **settings), progress)


@dataclass(frozen=True)
class Run:
    """How to run a check, as opposed to what."""

    backend: str = "auto"
    show_pass: int | None = None
    show_block: int | None = None
    repeats: int = REPEATS
    seconds: float = limits.RUN_SECONDS
    audience: Audience = "python"

    def __post_init__(self) -> None:
        whole(self.repeats, "The number of repeats", 1, limits.REPEATS)
        if not isinstance(self.seconds, numbers.Real) or not 0 < self.seconds <= limits.MAX_RUN_SECONDS:
            raise InputError(
                f"The time limit must be above 0, up to {limits.MAX_RUN_SECONDS:g} s, not {self.seconds}."
            )

    def report(self, prepared: Prepared, progress: Callable[..., None] | None = None) -> Report:
        chosen = self.show_pass is not None or self.show_block is not None
        trace = execute(
            prepared.plan,
            backend=self.backend,
            shown=prepared.plan.shown(self.show_pass or 0, self.show_block or 0) if chosen else None,
            repeats=self.repeats,
            thorough=True,
            seconds=self.seconds,
            progress=progress,
        )
        notes = list(prepared.notes)
        if trace.shared_needed:
            notes.append(
                f"The kernel needs {trace.shared_needed:,} bytes of dynamic shared memory; "
                f"this launch gave it {prepared.setup.geometry.shared_bytes:,}."
            )
        return Report(trace, tuple(worded(note, self.audience) for note in (*notes, _unchecked(prepared))))


def _unchecked(prepared: Prepared) -> str:
    setup, use = prepared.setup, prepared.survey.usage
    points = ["launches with these values", "allocates and copies every array in full, with these types"]
    if zeroed := [r.name for r in setup.roles if r.role != "input" and r.name in use.atomic | use.read]:
        points.append(f"resets {' and '.join(zeroed)} before every launch")
    if setup.result == "partials":
        points.append("combines the partial results correctly")
    return (
        f"Host code is never run, so it is not checked that yours {'; '.join(points)}; and waits for the "
        "kernel and looks for errors."
    )

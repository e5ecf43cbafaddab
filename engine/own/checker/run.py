"""`check`: runs a prepared kernel with every hazard check on, and reports it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...backends.model.schedule import Schedule
from ...compiler import limits
from ...core.errors import addressing
from ...core.wording import Audience
from .one_run import REPEATS, Run
from .prepare import text_of
from .report import CheckReport
from .thorough import thorough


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
    schedule: Schedule | str | None = None,
    progress: Callable[..., None] | None = None,
    **settings: Any,
) -> CheckReport:
    """Compile a kernel, run it, and report what it computes and what is wrong with it.

    `source` is Numba or CUDA C++ text (a whole program will do: its host code is read, and never run), or a
    `@cuda.jit` function. Every setting is optional: `n`, `block`, `grid`, `shared_bytes`, `dtype`, `op`,
    `expect` (a NumPy expression), `data` (a pattern's name or an array), `seed`, `result`, `kernel`, `args`,
    `passes`, `per`, `epsilon`, `reference` (a function of the inputs), `headers` and `include`. The report's
    `call` says where each value came from. On a GPU the kernel runs `repeats` times.
    The shown block is that of the first finding, unless one is chosen.
    """
    with addressing(audience):
        order = Schedule.parse(schedule) if isinstance(schedule, str) else schedule
        run = Run(backend, show_pass, show_block, repeats, seconds, audience, order)
        source, settings = text_of(source, settings)
        report = thorough(run, run.prepare(source, filename, settings), progress)
        return replace(report, request=run.request(source, filename, settings))

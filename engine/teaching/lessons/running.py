"""Run a lesson: the front door."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...backends import model
from ...backends.model.schedule import SCHEDULES, Schedule
from ...core.choices import whole
from ...core.errors import InputError
from ...core.problems.reference import Result
from ...core.trace.data import Shown
from .case import Case

if TYPE_CHECKING:
    from ...analysis.report import Report

REPEATS = 200
"""How many runs make a histogram."""
MOST_REPEATS = 10_000


def lesson(
    name: str,
    fixed: bool = False,
    *,
    variant: str | None = None,
    n: int | None = None,
    block: int | None = None,
    data: str | None = None,
    schedule: str | None = None,
    seed: int = 0,
    backend: str = "auto",
    show_pass: int = 0,
    show_block: int | None = 0,
    repeats: int = REPEATS,
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Run a lesson's fault, or its fix. A setting that is left out is the lesson's own.

    `variant` picks among several faults or fixes. A `schedule` is an order of threads, which only the CPU
    model can be given; `seed` seeds the random one. A GPU runs the lesson `repeats` times, for a histogram.
    `show_block=None` shows the pass and block of the first finding.
    """
    from ...analysis.report import Report
    from ...backends.execute import execute

    case = Case.of(name, fixed, variant, n, block, data)
    order = Schedule(
        case.lesson.schedule if schedule is None else schedule, whole(seed, "The seed", 0, 2**63 - 1)
    )
    why_not = ""
    if schedule is not None and backend == "gpu":
        raise InputError("A GPU chooses its own order of threads. Leave the schedule out, or use the model.")
    if backend == "auto" and schedule is not None:
        backend = "model"
    elif backend == "auto":
        from ...backends import gpu  # only now, because lessons also run in a browser

        if isinstance(device := gpu.find_device(), gpu.Absent):
            backend, why_not = "model", device.reason
    if backend != "model":
        order = Schedule()  # the lesson's own is for the model alone
    plan, notes = case.plan()
    trace = execute(
        plan,
        backend=backend,
        shown=None if show_block is None else plan.shown(show_pass, show_block),
        schedule=order,
        repeats=whole(repeats, "The number of runs", 1, MOST_REPEATS),
        thorough=True,
        progress=progress,
    )
    if backend == "model":
        seeded = f", seed {order.seed}" if order.name == "random" else ""
        settings = {**trace.settings, "schedule": order.name + seeded}
        trace = replace(trace, settings=settings, origin=replace(trace.origin, note=why_not))
    return Report(trace, notes)


def beside(shown: Shown, progress: Callable[[float], None] | None = None, **settings: Any) -> Report:
    """`lesson`, at the block that is shown of its fault. A fix with another launch may lack that block."""
    try:
        return lesson(**settings, show_pass=shown.launch, show_block=shown.block, progress=progress)
    except InputError:  # any other cause comes again
        return lesson(**settings, progress=progress)


def answers_by_schedule(
    name: str, progress: Callable[[float], None] | None = None, **settings: Any
) -> dict[Schedule, Result]:
    """The CPU model's answer in each order of threads. `settings` are those of `Case.of`."""
    case = Case.of(name, **settings)
    plan, _ = case.plan()
    orders = [
        Schedule(order, seed)
        for order in SCHEDULES
        for seed in (case.lesson.seeds if order == "random" else [0])
    ]
    answers = {}
    for done, order in enumerate(orders):
        if progress:
            progress(done / len(orders))
        answers[order] = model.answer(plan, order)
    return answers

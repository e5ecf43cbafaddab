"""Tries the inputs that the user did not: one value, ragged sizes, more blocks, negatives and fractions."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np

from ...analysis.report import Report
from ...backends.model.schedule import Schedule
from ...compiler import limits
from ...core.data.patterns import Pattern
from ...core.errors import InputError, addressing
from ...core.geometry import show
from ...core.text import counted
from ...core.trace.hazards import EmptyGrid
from ...core.wording import Audience
from ..call.call import Call
from ..checker.one_run import REPEATS, Run
from ..checker.prepare import Prepared, survey, text_of
from ..checker.report import CheckReport
from ..checker.thorough import thorough
from ..checker.variations import data_is_to_blame

SECONDS_FACTOR = 4
"""A whole sweep may take this many times as long as one check."""
_LARGEST = 1 << 16


@dataclass(frozen=True)
class SweepTrial:
    n: str | int
    grid: str | int
    data: str
    status: int
    """The `Report.exit_status` of its check."""
    kinds: tuple[str, ...]

    @classmethod
    def of(cls, report: Report) -> "SweepTrial":
        settings = report.trace.settings
        kinds = tuple(dict.fromkeys(finding.kind for finding in report.findings))
        # A launch with no blocks never runs, so the report shows a run with another grid.
        is_empty = any(isinstance(hazard, EmptyGrid) for hazard in report.trace.hazards)
        grid = 0 if is_empty else settings["grid"]
        return cls(settings["n"], grid, str(settings["data"]), report.exit_status, kinds)

    @property
    def outcome(self) -> str:
        return ("passed", ", ".join(self.kinds) or "wrong-result", "unfinished")[self.status]


@dataclass(frozen=True, eq=False)
class Sweep:
    trials: tuple[SweepTrial, ...]
    smallest: SweepTrial | None
    """The smallest input that was found to fail."""
    report: CheckReport
    """The report for that input. If none failed, it is the report for the user's own."""
    complete: bool

    @property
    def exit_status(self) -> int:
        return self.report.exit_status or (1 if self.smallest else 0 if self.complete else 2)

    @property
    def summary(self) -> str:
        tried = counted(len(self.trials), "input")
        if failed := self.smallest:
            return (
                f"The smallest input that failed is n = {failed.n}, with a grid of {failed.grid} and "
                f"'{failed.data}' data: {failed.outcome}. The sweep tried {tried}."
            )
        if not self.complete:
            return (
                f"The sweep did not finish. It tried {tried}, and none failed, but the rest were not tested."
            )
        return f"The sweep tried {tried}, and none failed."

    def to_json(self) -> dict[str, Any]:
        def trial(each: SweepTrial) -> dict[str, Any]:
            return {"n": each.n, "grid": each.grid, "data": each.data, "outcome": each.outcome}

        return {
            "summary": self.summary,
            "complete": self.complete,
            "smallest_failure": self.smallest and trial(self.smallest),
            "trials": [trial(each) for each in self.trials],
        }

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.report._repr_html_()}"

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.report!r}"


def sweep(
    source: Any,
    *,
    filename: str = "",
    backend: str = "auto",
    show_pass: int | None = None,
    show_block: int | None = None,
    repeats: int = REPEATS,
    seconds: float = limits.RUN_SECONDS,
    audience: Audience = "python",
    schedule: str | None = None,
    progress: Callable[..., None] | None = None,
    within_reach: bool = False,
    **settings: Any,
) -> Sweep:
    """Like `check`, over many inputs, smallest first. Only the report, not the search, uses `backend`.

    `within_reach` leaves out the sizes that the kernel has no parameter to learn of, and totals that its
    output cannot hold.
    """
    with addressing(audience):
        run = Run(
            backend,
            show_pass,
            show_block,
            repeats,
            seconds,
            audience,
            Schedule.parse(schedule) if schedule else None,
        )
        source, settings = text_of(source, settings)
        request = run.request(source, filename, settings)
        settings = _for_any_size(source, filename, settings)
        search = _Search(run.prepare(source, filename, settings), seconds, progress, within_reach)
        failing = search.smallest_failure()
        if failing is None:
            report = thorough(run, search.given)
        else:
            report = replace(run, show_pass=None, show_block=None).report(failing)
        smallest = SweepTrial.of(report) if failing or report.exit_status == 1 else None
        trials = (*search.trials, *([] if failing else [SweepTrial.of(report)]))
        return Sweep(
            trials, smallest, replace(report, request=request), search.complete and report.exit_status != 2
        )


def _for_any_size(source: Any, filename: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Sets to false each template parameter that is true only for the user's n, such as `nIsPow2`."""
    fitted = survey(source, filename=filename, **settings).compiled.fitted
    return settings | {"args": dict.fromkeys(fitted, "false") | dict(settings.get("args") or {})}


class _Search:
    def __init__(
        self, given: Prepared, seconds: float, progress: Callable[..., None] | None, within_reach: bool
    ) -> None:
        self.given, self.progress, self.within_reach = given, progress or (lambda *_: None), within_reach
        self.run = Run("model", 0, 0, 1, seconds)
        self.deadline = time.thread_time() + SECONDS_FACTOR * seconds
        self.trials: list[SweepTrial] = []
        self.sized: dict[tuple[int, ...], Prepared] = {}
        self.complete = True

    def smallest_failure(self) -> Prepared | None:
        given, passed = self.given.call, 0
        shapes = sorted(set(self._shapes()), key=lambda shape: (math.prod(shape), shape))
        for index, shape in enumerate(shapes):
            self.progress(index / len(shapes), f"Trying n = {show(shape)}")
            for data in _patterns(given):
                if failing := self._failure(shape, data):
                    return self._narrowed(failing, passed) if len(shape) == 1 else failing
            passed = math.prod(shape)
        return None

    def _narrowed(self, failing: Prepared, passed: int) -> Prepared:
        """Halves the gap between the last size that passed and the first that failed."""
        unit = _unit(failing.call)
        while (middle := (passed + failing.call.n) // (2 * unit) * unit) > passed:
            if smaller := self._failure((middle,), failing.call.data):
                failing = smaller
            else:
                passed = middle
        return failing

    def _failure(self, shape: tuple[int, ...], data: Pattern | np.ndarray) -> Prepared | None:
        if not self.complete or time.thread_time() > self.deadline:
            self.complete = False
            return None
        try:
            varied = self._varied(shape, data)
            report = self.run.report(varied)
        except InputError:  # such as a count too large for its parameter's type
            return None
        if self.within_reach and report.exit_status == 1 and data_is_to_blame(varied, report):
            return None
        self.trials.append(SweepTrial.of(report))
        # A run that hangs because of a fault has failed, however long it were given.
        failed = report.exit_status == 1 or bool(self.within_reach and report.findings)
        self.complete = failed or report.exit_status != 2
        return varied if failed else None

    def _shapes(self) -> Iterator[tuple[int, ...]]:
        given = self.given.call
        if self.given.survey.given_shapes.keys() & {each.name for each in given.inputs} or not given.inputs:
            yield given.shape
            return
        told = given.kernel.arrays_carry_shape or given.named("count") or given.named("columns")
        if self.within_reach and not told:
            whole = len(given.shape) == 1 and given.n == given.geometry.blocks * given.span
            loops = self.given.survey.usage.reads_grid_size or not self.given.survey.usage.block_axes
            yield from {given.shape, *((blocks * given.span,) for blocks in (1, 2, 3) if whole and not loops)}
            return
        if len(given.shape) > 1:
            for grow in (lambda _: 1, lambda _: 3, lambda s: max(s - 1, 1), lambda s: s, lambda s: 2 * s + 1):
                if self.given.survey.usage.block_axes or grow(2) < 4:
                    yield tuple(map(grow, given.shape))
            return
        threads, span, blocks = given.geometry.threads, given.span, min(math.prod(given.grid), 16)
        sizes = {
            1,
            2,
            3,
            31,
            33,
            threads // 2 + 1,
            threads - 1,
            threads,
            threads + 1,
            span - 1,
            span,
            given.n,
        }
        if self.given.survey.usage.block_axes:
            sizes |= {span + 1, 2 * span, 3 * span - 1, blocks * span + 1, (2 * blocks + 1) * span - 1}
        else:
            sizes = {size for size in sizes if size <= span}
        unit = _unit(given)
        yield from ((math.ceil(size / unit) * unit,) for size in sizes if 0 < size <= _LARGEST)

    def _varied(self, shape: tuple[int, ...], data: Pattern | np.ndarray) -> Prepared:
        if shape not in self.sized:
            self.sized[shape] = self.given.resized(shape, _patterns(self.given.call)[0])
        sized, note = (
            self.sized[shape],
            "The sweep chose n, the grid and the data. The other settings are yours.",
        )
        return replace(sized.with_data(data), remark=(note,))


def _unit(call: Call) -> int:
    """What n must be a multiple of: 4 for a kernel that takes float4s and is given no count."""
    return 1 if call.named("count") else call.arrays[call.data_name].parameter.width


def _patterns(call: Call) -> list[Pattern]:
    counts = call.problem and call.problem.answer == "bins"
    names = [name for name in ("digits", "negative", "uniform") if Pattern(name).fits(call.dtype)]
    own = [call.data] if isinstance(call.data, Pattern) and not counts else []
    return list(dict.fromkeys([*own, *map(Pattern, ["digits", "ones"] if counts else names)]))

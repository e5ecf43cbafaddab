"""Tries the inputs that the user did not: one value, ragged sizes, more blocks, negatives and fractions."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np

from ...analysis.report import Report
from ...core.errors import InputError, addressing
from ...core.geometry import dim3, show
from ...core.number_types import number_type
from ...core.text import counted
from ...core.wording import Audience
from ...data.patterns import Pattern
from .. import limits
from ..checker.compile_paste import host_grid, in_worker
from ..checker.make_plan import make_plan
from ..checker.prepare import Prepared, prepare
from ..checker.run import REPEATS, Run
from ..infer.launch import Setup, covering_grid

SECONDS_FACTOR = 4
"""A whole sweep may take this many times as long as one check."""
_LARGEST = 1 << 16


@dataclass(frozen=True)
class Trial:
    n: str | int
    grid: str | int
    data: str
    status: int
    """As `Report.exit_status`."""
    kinds: tuple[str, ...]

    @classmethod
    def of(cls, report: Report) -> "Trial":
        settings = report.trace.settings
        kinds = tuple(dict.fromkeys(finding.kind for finding in report.findings))
        return cls(settings["n"], settings["grid"], str(settings["data"]), report.exit_status, kinds)

    @property
    def outcome(self) -> str:
        return ("passed", ", ".join(self.kinds) or "wrong-result", "unfinished")[self.status]


@dataclass(frozen=True, eq=False)
class Sweep:
    trials: tuple[Trial, ...]
    smallest: Trial | None
    """The smallest input that was found to fail."""
    report: Report
    """Of that input; if none failed, of the user's own."""
    complete: bool

    @property
    def exit_status(self) -> int:
        return self.report.exit_status or (1 if self.smallest else 0 if self.complete else 2)

    @property
    def summary(self) -> str:
        tried = counted(len(self.trials), "input")
        if failed := self.smallest:
            return (
                f"The smallest input found to fail is n = {failed.n}, with a grid of {failed.grid} and "
                f"'{failed.data}' data: {failed.outcome}. The sweep tried {tried}."
            )
        if not self.complete:
            return (
                f"The sweep did not finish. Nothing failed in the {tried} that it tried, which proves little."
            )
        return f"The sweep tried {tried}, and none failed."

    def to_json(self) -> dict[str, Any]:
        def trial(each: Trial) -> dict[str, Any]:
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
    progress: Callable[..., None] | None = None,
    **settings: Any,
) -> Sweep:
    """Like `check`, over many inputs, smallest first. Only the report, not the search, uses `backend`."""
    with addressing(audience):
        run = Run(backend, show_pass, show_block, repeats, seconds, audience)
        search = _Search(prepare(source, filename=filename, **settings), seconds, progress)
        failing = search.smallest_failure()
        if failing is None:
            report = run.report(search.given)
        else:
            report = replace(run, show_pass=None, show_block=None).report(search.varied(failing))
        smallest = Trial.of(report) if failing or report.exit_status == 1 else None
        trials = (*search.trials, *([] if failing else [Trial.of(report)]))
        return Sweep(trials, smallest, report, search.complete and report.exit_status != 2)


class _Search:
    def __init__(self, given: Prepared, seconds: float, progress: Callable[..., None] | None) -> None:
        self.given, self.progress = given, progress or (lambda *_: None)
        self.run = Run("model", 0, 0, 1, seconds)
        self.deadline = time.monotonic() + SECONDS_FACTOR * seconds
        self.trials: list[Trial] = []
        self.complete = True

    def smallest_failure(self) -> Setup | None:
        given, passed = self.given.setup, 0
        shapes = sorted(set(self._shapes()), key=lambda shape: (math.prod(shape), shape))
        for index, shape in enumerate(shapes):
            self.progress(index / len(shapes), f"Trying n = {show(shape)}")
            for data in _patterns(given):
                if self._fails(setup := self._sized(shape, data)):
                    return self._narrowed(setup, passed) if len(shape) == 1 else setup
            passed = math.prod(shape)
        return None

    def varied(self, setup: Setup) -> Prepared:
        note = "The sweep chose n, the grid and the data; the rest is as you gave it."
        return replace(
            self.given, setup=setup, plan=make_plan(setup), notes=(note, *self.given.lasting_notes)
        )

    def _narrowed(self, failing: Setup, passed: int) -> Setup:
        """Halves the gap between the last size that passed and the first that failed."""
        unit = failing.count_divisor
        while (middle := (passed + failing.n) // (2 * unit) * unit) > passed:
            if self._fails(setup := self._sized((middle,), failing.data)):
                failing = setup
            else:
                passed = middle
        return failing

    def _fails(self, setup: Setup) -> bool:
        if not self.complete or time.monotonic() > self.deadline:
            self.complete = False
            return False
        try:
            self.trials.append(Trial.of(self.run.report(self.varied(setup))))
        except InputError:  # such as a count too large for its parameter's type
            return False
        self.complete = self.trials[-1].status != 2
        return self.trials[-1].status == 1

    def _shapes(self) -> Iterator[tuple[int, ...]]:
        given = self.given.setup
        if any(role.shape for role in given.named("input")):
            yield given.shape
            return
        if len(given.shape) > 1:
            for grow in (lambda _: 1, lambda _: 3, lambda s: max(s - 1, 1), lambda s: s, lambda s: 2 * s + 1):
                if self.given.survey.usage.uses_block_index or grow(2) < 4:
                    yield tuple(map(grow, given.shape))
            return
        threads, span, blocks = given.threads, given.span, min(math.prod(given.grid), 16)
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
        if self.given.survey.usage.uses_block_index:
            sizes |= {span + 1, 2 * span, 3 * span - 1, blocks * span + 1, (2 * blocks + 1) * span - 1}
        else:
            sizes = {size for size in sizes if size <= span}
        unit = given.count_divisor
        yield from ((math.ceil(size / unit) * unit,) for size in sizes if 0 < size <= _LARGEST)

    def _hosts_grid(self, n: int) -> tuple[int, ...] | None:
        given, survey = self.given.setup, self.given.survey
        host = survey.host
        if not host or (host.shape, host.block, host.grid) != (given.shape, given.block, given.grid):
            return None
        return in_worker(host_grid, given.kernel.source, survey.options.kernel, (given.n, n))

    def _sized(self, shape: tuple[int, ...], data: Pattern | np.ndarray) -> Setup:
        given = self.given.setup
        if shape == given.shape or not self.given.survey.usage.uses_block_index:
            grid = given.grid
        elif len(shape) == 1:
            grid = self._hosts_grid(shape[0]) or (math.ceil(shape[0] / given.span),)
        else:
            grid = covering_grid(shape, given.block, given.named("input")[0])
        # The host sets where an atomic max starts: a 0 there would fail every negative input.
        start = given.problem.identity() if given.problem and given.problem.picks else None
        atomic = self.given.survey.usage.atomic
        roles = tuple(
            replace(r, value=start) if r.role == "output" and r.name in atomic and r.value is None else r
            for r in given.roles
        )
        return replace(
            given, shape=shape, geometry=replace(given.geometry, grid=dim3(grid)), data=data, roles=roles
        )


def _patterns(setup: Setup) -> list[Pattern]:
    kind = number_type(setup.dtype).kind
    names = ["digits", *["negative"] * (kind != "unsigned"), *["uniform"] * (kind == "float")]
    own = [setup.data] if isinstance(setup.data, Pattern) else []
    return list(dict.fromkeys([*own, *map(Pattern, names)]))

"""From the user's settings to a checked kernel at full size, or to the report of what is wrong with it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ...compiler.arguments import ArraySetting
from ...core.data.counts import parse_size
from ...core.data.patterns import Pattern
from ...core.errors import InputError, LimitError
from ...core.geometry import show
from ...core.problems.problem import Shape
from ...core.wording import Message, Option, give
from ...own.checker.one_run import Run
from ...own.checker.prepare import Prepared, survey
from ...own.checker.report import CheckReport
from ...own.checker.thorough import thorough
from ...own.options import Options
from ...own.search.search import SEARCHED
from ...own.search.survey import Survey
from .scaling import Sizes, large_numbers, resized
from .subject import ProfiledKernel, is_square, realistic_shapes, small_shape

MOST_N = 2**28
_SHORT_ROW = 512
_MOST_CHECKED_THREADS = 1 << 18
_LONG_ENOUGH = 2**20
"""A host program with fewer values than this is profiled at a realistic size instead."""


@dataclass(frozen=True, eq=False)
class Outcome:
    report: CheckReport
    subject: ProfiledKernel | None = None
    """None if the check did not pass."""
    target: Sizes | None = None
    """None if the sizes are the host code's."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Request:
    run: Run
    source: str | bytes
    filename: str
    settings: Mapping[str, Any]
    enlarge: bool
    """Whether the user's n is only for the check, and the profile is of a realistic size."""

    @property
    def grid(self) -> Shape | None:
        return Options.of(grid=self.settings.get("grid")).grid

    def outcome(self) -> Outcome:
        if (target := self._given_sizes()) is None:
            return self._at_realistic_size()
        if outcome := self._at_hosts_size(target) or self._with_short_rows(target):
            return outcome
        checked = self.prepare(**self._small_settings(target))
        if (report := thorough(self.run, checked)).exit_status and (
            own := self._on_given_grid(checked, target)
        ):
            checked, report = own, thorough(self.run, own)
        if report.exit_status:
            return Outcome(self._unless_fixed_size(report, checked, target))
        if checked.call.shape == target.shape and not target.free:
            return Outcome(report, ProfiledKernel(checked, checked.call, checked.call), target)
        if (subject := ProfiledKernel.of(checked, target, self.grid)).works:
            return Outcome(report, subject, target)
        return Outcome(self._fault_of_launch(subject, target))

    def prepare(self, **changes: Any) -> Prepared:
        return self.run.prepare(self.source, self.filename, {**self.settings, **changes})

    def _survey(self, shape: Shape) -> Survey:
        settings: dict[str, Any] = {**self.settings, "n": shape, "data": None}
        return survey(self.source, filename=self.filename, **settings)

    def _on_given_grid(self, checked: Prepared, target: Sizes) -> Prepared | None:
        """A kernel that loops over its grid may need that very grid. It gets an input of two turns or so."""
        if not (self.grid and checked.survey.usage.reads_grid_size) or checked.call.shape == target.shape:
            return None
        settings = self._small_settings(target) | {"grid": self.grid}
        threads = math.prod(self.grid) * checked.call.geometry.threads
        if len(target.shape) == 1 and not target.free:
            settings["n"] = min(target.shape[0], 2 * threads + target.shape[0] % threads)
        return self.prepare(**settings) if threads <= _MOST_CHECKED_THREADS else None

    def _at_hosts_size(self, target: Sizes) -> Outcome | None:
        """Where n only repeats the host code's size, the check knows how to cut that down, macros and all."""
        if math.prod(target.shape) < _LONG_ENOUGH or not self._survey(small_shape(target.shape)).host:
            return None
        unsized = replace(self, settings={**self.settings, "n": None, "grid": None})
        whole = survey(self.source, filename=self.filename, **unsized.settings)
        written = whole.host_shape(whole.data_candidates[0], whole.host)
        if not written or math.prod(written) != math.prod(target.shape):
            return None
        outcome = unsized.outcome()
        if not (self.grid and outcome.subject):
            return outcome
        subject = outcome.subject.with_grid(self.grid)
        return replace(outcome, subject=subject) if subject.works else None

    def _with_short_rows(self, target: Sizes) -> Outcome | None:
        """The model is slow on long rows, so shorter ones are tried first. They can only acquit a kernel."""
        *rows, length = target.shape
        is_long = rows and length > 2 * _SHORT_ROW and math.prod(target.shape) > SEARCHED
        if not is_long or target.free or is_square(target.shape):
            return None
        short = Sizes((*rows, _SHORT_ROW + length % _SHORT_ROW), target.args)
        with suppress(InputError):
            checked = self.prepare(**self._small_settings(short) | {"grid": None})
            if (report := thorough(self.run, checked)).exit_status == 0:
                subject = ProfiledKernel.of(checked, target, self.grid)
                return Outcome(report, subject, target) if subject.works else None
        return None

    def _small_settings(self, target: Sizes) -> dict[str, Any]:
        """Settings at which the CPU model can check everything. They keep the target's ragged edges."""
        values = target.values
        if math.prod(values.values()) <= SEARCHED and not target.free:
            return {"n": target.shape}
        free = {
            name: 32 * place + (name[1] - 1) % 32 + 1
            for place, name in enumerate(values, 2)
            if name[0] == "value"
        }
        shape = small_shape(target.at(values | free).shape)
        use = self._survey(shape).usage
        if len(shape) == 1 and not use.block_axes:  # one block, or one thread, goes through it all
            unit = _SHORT_ROW * 4 if use.thread_axes else _SHORT_ROW // 2
            shape = (min(shape[0], unit + shape[0] % unit),)
        sides = zip(target.places, shape, strict=False)
        small = target.at(dict(sides) | free)
        data = self.settings.get("data")
        data = data if isinstance(data, str | Pattern | None) else None
        return {"n": small.shape, "args": small.args, "grid": None, "data": data}

    def _given_sizes(self) -> Sizes | None:
        n, data, args = (self.settings.get(name) for name in ("n", "data", "args"))
        if n is None and not isinstance(data, str | Pattern | None):
            n = Options.of(data=data).shape
        n = _shape_in(args or {}) if n is None else n
        if n is None or self.enlarge:
            return None
        shape = parse_size("n", n, commas=False)
        if math.prod(shape) > MOST_N:
            raise LimitError(f"n is {math.prod(shape):,}; the limit of a profile is {MOST_N:,} (2^28).")
        if not large_numbers(args := args or {}) or math.prod(shape) <= SEARCHED:
            return Sizes(shape, args)
        constants = self._survey(small_shape(shape)).compiled.constants
        return Sizes(
            shape, args, frozenset(large_numbers({k: v for k, v in args.items() if k not in constants}))
        )

    def _at_realistic_size(self) -> Outcome:
        checked = self.prepare()
        if (report := thorough(self.run, checked)).exit_status:
            return Outcome(report)
        call, args = checked.call, checked.survey.options.args
        if (written := self._as_written(checked)) and written.works:
            return Outcome(report, written)
        # On a page, a grid with a thread for every value was chosen for that n, and says nothing of another.
        chosen = self.grid and (not self.enlarge or math.prod(self.grid) * call.geometry.threads < call.n)
        grids = [self.grid, None] if chosen else [None]
        for shape in realistic_shapes(call):
            with suppress(InputError):
                target = Sizes(shape, args)
                other_rows = shape[1:] != call.shape[1:] and not is_square(shape)
                like = resized(checked, Sizes(small_shape(shape), args)) if other_rows else checked
                if other_rows and self.run.quick.report(like).exit_status:
                    continue
                subjects = (ProfiledKernel.of(like, target, grid) for grid in grids)
                if subject := next((each for each in subjects if each.works), None):
                    return Outcome(report, subject, target)
        note = "No launch was found that works on a much larger input, so this is for the size of the check."
        return Outcome(report, ProfiledKernel(checked, call, call), None, note)

    def _as_written(self, checked: Prepared) -> ProfiledKernel | None:
        """At the size of the host code, if that has one, and it is a realistic one."""
        name = checked.call.data_name
        if checked.call.arrays[name].source != "read":
            return None
        whole = survey(self.source, filename=self.filename, **self.settings)
        is_long = math.prod(whole.host_shape(name, whole.host) or ()) >= _LONG_ENOUGH
        return ProfiledKernel.as_written(checked, whole) if is_long and whole.host else None

    def _unless_fixed_size(self, report: CheckReport, checked: Prepared, target: Sizes) -> CheckReport:
        """A kernel whose size is written into its source strays only because n was cut down."""
        if checked.call.shape == target.shape:
            return report
        if any(finding.kind == "oob-global" for finding in report.findings):
            call = checked.call.with_shapes({checked.call.data_name: target.shape})
            if not ProfiledKernel(checked, call, call).estimate.strays and not checked.completed.sizes:
                raise InputError(
                    "The kernel's sizes seem to be fixed in its source, so it cannot be checked on a small "
                    "input. Pass the size to the kernel as a parameter."
                )
        cut = f"n was cut down from {show(target.shape)} to {show(checked.call.shape)} for this check."
        return replace(report, notes=(cut, *report.notes))

    def _fault_of_launch(self, subject: ProfiledKernel, target: Sizes) -> CheckReport:
        """The same shortage of blocks, or the same excess, at a size at which the model can show it."""
        small = subject.checked.call
        sizes = zip(
            small.geometry.grid, subject.call.geometry.grid, subject.covering.geometry.grid, strict=True
        )
        grid = [max((math.floor if g < c else math.ceil)(own * g / c), 1) for own, g, c in sizes]
        report = thorough(self.run, self.prepare(**self._small_settings(target) | {"grid": grid}))
        if report.exit_status:
            given = f"{show(target.shape)} and {show(subject.call.grid)}"
            cut = f"For this check, n and the grid were cut down in proportion, from {given}."
            return replace(report, notes=(cut, *report.notes))
        fault = (
            "reads or writes outside an array"
            if subject.estimate.strays
            else "leaves part of its input unread"
        )
        raise InputError(
            Message(
                f"With n = {show(target.shape)} and a grid of {show(subject.call.grid)}, the kernel {fault}, "
                "so its time would mean nothing. To try another size, ",
                give,
                Option("n"),
                ".",
            )
        )


def _shape_in(args: Mapping[str, Any]) -> Shape | None:
    """If an `--arg` gives an input a shape that is too large to check: the first input's shape."""
    given = (ArraySetting.of(name, str(text)) for name, text in args.items() if "[" in str(text))
    shapes = [each.shape for each in given if each.shape and each.role == "input"]
    return shapes[0] if any(math.prod(shape) > SEARCHED for shape in shapes) else None

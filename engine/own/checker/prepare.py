"""From a pasted text to a complete call, and its plan."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from ...compiler import limits
from ...compiler.languages import source_of
from ...compiler.paste.repair import decode
from ...core.data.patterns import FILLING_BINS, Pattern
from ...core.errors import LimitError
from ...core.plan import Plan
from ...core.problems.problem import Shape
from ..call.call import Call
from ..call.make_plan import make_plan
from ..options import Options
from ..search.bins import DIGITS, bin_settings, declared_bins, with_room_for
from ..search.other_bins import data_for_other_bins, with_room_for_counts
from ..search.purpose import purpose_of
from ..search.search import Completed, complete
from ..search.survey import Survey
from ..search.trial import TooMuchWork
from .compile_paste import compile_for, compile_text, in_worker, launch_for

_MOST_CELLS = (1 << 17, 1 << 14, 1 << 12, 1 << 10)
"""In one of the host code's arrays. A kernel that does much for each cell gets the next, smaller limit."""


@dataclass(frozen=True, eq=False)
class Prepared:
    completed: Completed
    call: Call
    """The search's, or that with other data."""
    bins: int = 0
    """For a histogram: how many its kernel has."""
    remark: tuple[str, ...] = ()
    """Why this is not quite the run that was asked for."""
    original: "Prepared | None" = None
    """The call on a long input, if this one stands in for it on a short one."""

    @classmethod
    def of(cls, completed: Completed, earlier: "Prepared | None" = None) -> "Prepared":
        """`earlier` is another call of the same kernel, whose bins need not be counted again."""
        call, trial = completed.call, completed.trial
        if completed.purpose.any_tie and not trial.survey.options.data_was_given:
            call = replace(call, data=Pattern("distinct"))
        if not (call.problem and call.problem.answer == "bins"):
            return cls(completed, with_room_for_counts(trial, call, completed.search.runner))
        if (
            earlier
            and earlier.bins
            and bin_settings(earlier.completed.trial, earlier.completed.call) == bin_settings(trial, call)
        ):
            bins = earlier.bins
        else:
            short = completed.smaller or completed
            bins = declared_bins(short.trial, short.call, completed.search.runner)
        return cls(completed, with_room_for(bins, trial, call), bins).with_data(call.data)

    @property
    def survey(self) -> Survey:
        return self.completed.trial.survey

    def varied(self, completed: Completed) -> "Prepared":
        """Another call of the same kernel."""
        return Prepared.of(completed, self)

    @cached_property
    def short(self) -> "Prepared":
        """On a shorter input, if this one is long and the kernel can be told of another size."""
        if self.completed.short is self.completed:
            return self
        return replace(self.varied(self.completed.short), original=self)

    @property
    def in_full(self) -> "Prepared":
        """The call that this one stands in for, with this one's data."""
        if self.original is None:
            return self
        return replace(self.original.with_data(self.call.data), remark=self.remark)

    @cached_property
    def as_recognised(self) -> "Prepared | None":
        """Without the user's reference, if the kernel then turns out to solve a known problem."""
        trial, search = self.completed.trial, self.completed.search
        bare = replace(trial, survey=trial.survey.with_options(reference=None, expect="", op=None))
        purpose = purpose_of(bare, search.runner)
        is_known = purpose.recognition.matched and purpose.call.data_name == self.call.data_name
        return Prepared.of(Completed(bare, purpose, search)) if is_known else None

    def with_data(self, data: Any) -> "Prepared":
        """For a histogram, a pattern keeps to the bins that the kernel has, unless the user chose digits."""
        if self.bins and isinstance(data, Pattern):
            if data.name == "digits" and self.bins < DIGITS and not self.survey.options.data_was_given:
                data = replace(data, name="every-bin")
            data = replace(data, bins=self.bins) if data.name in FILLING_BINS else data
        return replace(self, call=replace(self.call, data=data))

    def resized(self, shape: Shape, data: Pattern) -> "Prepared":
        """A grid that the user gave grows with n. One that was read or assumed is worked out again."""
        call, survey = self.call, self.survey
        grid = survey.options.grid
        if grid and shape != call.shape and survey.usage.block_axes:
            hosts_own = self.completed.trial.host and self.completed.trial.host.grid == grid
            grid = (math.ceil(shape[0] / call.span),) if len(shape) == 1 and not hosts_own else None
        return self.varied(
            self.completed.resized(shape, survey.with_options(grid=grid, data=data, data_was_given=True))
        )

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.call)


def text_of(source: Any, settings: dict[str, Any]) -> tuple[str | bytes, dict[str, Any]]:
    """`source` is text, a file's bytes, or a `@cuda.jit` function, which then names the kernel."""
    if isinstance(source, str | bytes):
        return source, settings
    text, name = source_of(source)
    return text, settings | {"kernel": settings.get("kernel") or name}


def survey(source: Any, *, filename: str = "", most_cells: int | None = None, **settings: Any) -> Survey:
    """`settings` are those of `Options.of`."""
    source, settings = text_of(source, settings)
    options, text = Options.of(**settings), decode(source, filename)

    def compiled_for(block: Shape | None) -> Survey:
        wanted = replace(options.for_compiler, block=block)
        compiled, use, host, repairs = in_worker(compile_text, text, filename, wanted, most_cells)
        host_for = partial(in_worker, launch_for, text, filename, wanted)
        specialise = partial(in_worker, compile_for, text, filename)
        return Survey(compiled, use, options, host, repairs, host_for, compiled_for, specialise)

    return compiled_for(options.block)


def prepare(
    source: Any, *, filename: str = "", seconds: float = limits.RUN_SECONDS, **settings: Any
) -> Prepared:
    sized_by_user = settings.get("n") is not None or not isinstance(
        settings.get("data"), str | Pattern | None
    )
    found, tried = None, []
    for most_cells in (None,) if sized_by_user else _MOST_CELLS:
        found = survey(source, filename=filename, most_cells=most_cells, **settings)
        if found.host not in tried and (prepared := _unless_too_large(found, seconds)):
            return prepared
        if not (found.host and (found.host.shapes or found.host.scalars)):
            break
        tried.append(found.host)
    assert found is not None
    smaller = found.without_host_sizes() if tried else None
    if smaller and smaller.replaced_sizes and (prepared := _unless_too_large(smaller, seconds)):
        return prepared
    return _planned(Prepared.of(_completed(found, seconds, limited=False)))  # the time limit decides


def _unless_too_large(found: Survey, seconds: float) -> Prepared | None:
    try:
        return _planned(Prepared.of(_completed(found, seconds)))
    except TooMuchWork:
        return None
    except LimitError:
        if found.options.shape or found.options.grid:
            raise
        return None


def _planned(prepared: Prepared) -> Prepared:
    _ = prepared.plan  # so that a plan that cannot be made is refused here
    return prepared


def _completed(found: Survey, seconds: float, limited: bool = True) -> Completed:
    """A histogram with wide or offset bins is completed again, with data that reaches them."""
    completed = complete(found, seconds, limited)
    short = completed.smaller or completed
    data = data_for_other_bins(short.trial, short.call, completed.search.runner)
    return complete(found.with_options(data=data), seconds, limited) if data else completed

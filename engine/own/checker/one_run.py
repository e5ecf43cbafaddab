"""One checked run of a prepared kernel, and its report."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...analysis.report import Report
from ...backends import gpu
from ...backends.execute import execute
from ...backends.model.casts import is_meant
from ...backends.model.schedule import Schedule
from ...compiler import limits
from ...core.choices import whole
from ...core.errors import InputError
from ...core.trace.data import Shown, Trace
from ...core.trace.hazards import Hazard, Narrowing, OutOfBounds
from ...core.wording import Audience, worded
from . import call_table, remarks
from .doubts import doubts, other_results
from .launch_faults import launch_faults
from .prepare import Prepared, prepare
from .report import CheckReport, Request

REPEATS = 200
_MOST_GROWTH = 3


@dataclass(frozen=True)
class Run:
    """How to run a check, as opposed to what."""

    backend: str = "auto"
    show_pass: int | None = None
    show_block: int | None = None
    repeats: int = REPEATS
    seconds: float = limits.RUN_SECONDS
    audience: Audience = "python"
    schedule: Schedule | None = None
    """None leaves it to the check, which tries others after lock-step wherever order can matter."""

    def __post_init__(self) -> None:
        whole(self.repeats, "The number of repeats", 1, limits.REPEATS)
        if not isinstance(self.seconds, numbers.Real) or not 0 < self.seconds <= limits.MAX_RUN_SECONDS:
            raise InputError(
                f"The time limit must be above 0, up to {limits.MAX_RUN_SECONDS:g} s, not {self.seconds}."
            )

    @property
    def quick(self) -> "Run":
        """For a run that is only judged, and not shown."""
        return replace(self, backend="model", show_pass=0, show_block=0)

    def request(self, source: str | bytes, filename: str, settings: dict[str, Any]) -> Request:
        """What a report keeps, so that it can be checked again."""
        own = {"backend": self.backend, "seconds": self.seconds, "audience": self.audience}
        return Request(source, filename, settings | own)

    def prepare(self, source: Any, filename: str, settings: dict[str, Any]) -> Prepared:
        """Compiled as the card that is to run it would."""
        device = gpu.find_device() if self.backend != "model" else None
        if isinstance(device, gpu.Device):
            settings = {"architecture": 10 * device.capability[0] + device.capability[1]} | settings
        return prepare(source, filename=filename, seconds=self.seconds, **settings)

    def report(self, prepared: Prepared, progress: Callable[..., None] | None = None) -> CheckReport:
        chosen = self.show_pass is not None or self.show_block is not None
        shown = prepared.plan.shown(self.show_pass or 0, self.show_block or 0) if chosen else None
        trace = self._trace(prepared, shown, progress)
        for _ in range(_MOST_GROWTH):
            if not (roomier := _with_more_room(prepared, trace)):
                break
            prepared, trace = roomier, self._trace(roomier, shown, progress)
        purpose, claim = prepared.completed.purpose, prepared.call.claim
        trace = replace(
            trace,
            hazards=(*launch_faults(prepared), *_without_meant_casts(prepared, trace)),
            sources=call_table.sources(prepared),
            conditions=tuple(remarks.conditions(prepared, trace)),
            doubts=self.worded(*doubts(prepared, trace), *other_results(prepared, trace)),
            presumed=claim.words if claim and purpose.basis in ("name", "arithmetic") else "",
        )
        notes = self.worded(*remarks.notes(prepared, trace))
        return CheckReport(trace, notes, call=tuple(call_table.call_rows(prepared)))

    def worded(self, *texts: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(worded(text, self.audience) for text in texts))

    def _trace(self, prepared: Prepared, shown: Shown | None, progress: Callable[..., None] | None) -> Trace:
        return execute(
            prepared.plan,
            backend=self.backend,
            shown=shown,
            schedule=self.schedule or Schedule(),
            repeats=self.repeats,
            thorough=True,
            seconds=self.seconds,
            progress=progress,
        )


def _without_meant_casts(prepared: Prepared, trace: Trace) -> list[Hazard]:
    """No known problem rounds to whole numbers, but another kernel may well mean to."""
    call, arrays = prepared.call, prepared.completed.trial.run.arrays.values()
    if call.problem or not any(isinstance(each, Narrowing) for each in trace.hazards):
        return list(trace.hazards)
    read, written = (max(int(getattr(each, mask).sum()) for each in arrays) for mask in ("read", "written"))
    agrees = Report(trace).comparison.correct
    return [
        each
        for each in trace.hazards
        if not isinstance(each, Narrowing)
        or agrees is False
        or not (agrees or is_meant(each, call.kernel, call.dtype, read, written))
    ]


def _with_more_room(prepared: Prepared, trace: Trace) -> Prepared | None:
    """A size that was measured on other data is never the cause of a finding."""
    call = prepared.call
    required = {name for claim in (call.claim, *call.others) if claim for name in claim.shapes}
    fixed = required | prepared.completed.trial.bounded | {call.data_name}
    for hazard in trace.hazards:
        if isinstance(hazard, OutOfBounds) and hazard.outside == "array" and hazard.array not in fixed:
            array = call.arrays.get(hazard.array)
            if array and len(array.shape) == 1 and array.size <= hazard.cell < 1 << 20 and not prepared.bins:
                return replace(prepared, call=call.with_shapes({array.name: (2 * max(hazard.cell, call.n),)}))
    return None

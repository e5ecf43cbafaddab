"""`profile` itself: check the kernel, estimate it, time it if there is a GPU, and look for advice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ...analysis.limits.speed import BuiltIn, Measured, Speed, SpeedChange
from ...analysis.timings.placing import YOURS
from ...analysis.timings.results import BenchmarkCase
from ...analysis.timings.tables import size_text
from ...backends import gpu
from ...compiler import limits
from ...core.errors import InputError, LabError, addressing
from ...core.geometry import show
from ...core.text import counted
from ...core.wording import Audience
from ...own.checker.one_run import Run
from ...own.checker.prepare import text_of
from ...own.checker.report import CheckReport
from ..check_and_time import time_plan
from ..suite import CASE_SECONDS, measure
from .advice import advice_for
from .built_in import same_problem
from .request import MOST_N, Outcome, Request
from .subject import ProfiledKernel

_LONGEST_TIMED_US = 2e6
_KEYS = ("estimate_us", "estimate_for", "measured_us", "limit", "line")


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    report: CheckReport
    """The check that came first, at a size that the CPU model can run in full."""
    speed: Speed | None
    """None unless that check passed."""

    @property
    def exit_status(self) -> int:
        return self.report.exit_status

    @property
    def estimate_us(self) -> float | None:
        return self.speed.estimate.microseconds if self.speed else None

    @property
    def estimate_for(self) -> str | None:
        return self.speed.estimate.card.name if self.speed else None

    @property
    def measured_us(self) -> float | None:
        return self.speed.measured.microseconds if self.speed and self.speed.measured else None

    @property
    def limit(self) -> str | None:
        return self.speed.estimate.limit.limit if self.speed else None

    @property
    def line(self) -> int | None:
        return self.speed.estimate.limit.line if self.speed else None

    @property
    def advice(self) -> tuple[SpeedChange, ...]:
        return self.speed.advice if self.speed else ()

    def to_json(self) -> dict[str, Any]:
        checked = self.report.to_json()
        found = {key: checked[key] for key in ("title", "verdict", "findings")}
        if self.speed:
            return found | self.speed.to_json()
        return found | dict.fromkeys(_KEYS) | {"advice": [], "notes": list(self.report.notes)}

    def __repr__(self) -> str:
        if not self.speed:
            return f"<Profile: not timed. {self.report.standing.headline}>"
        return f"<Profile: {self.speed.headline} Limit: {self.limit}>"

    def _repr_html_(self) -> str:
        from ...figures.assets import style
        from ...figures.summary.limits import speed_html

        if not self.speed:
            return self.report._repr_html_()
        return f"<style>{style()}</style>{speed_html(self.speed)}"


def profile(
    source: Any,
    *,
    filename: str = "",
    backend: str = "auto",
    seconds: float = limits.RUN_SECONDS,
    enlarge: bool = False,
    most_timed: int = MOST_N,
    audience: Audience = "python",
    progress: Callable[..., None] | None = None,
    **settings: Any,
) -> Profile:
    """Say how fast a kernel is, what limits it, and what to change. It needs no GPU.

    `source` and the settings are those of `check`, but `n` may be up to 2^28. With no `n`, or with `enlarge`,
    the kernel is profiled on about 2^24 values. A GPU also times it, on up to `most_timed` values.
    """
    tell = progress or (lambda *_: None)
    with addressing(audience):
        device = _device(backend)
        source, settings = text_of(source, settings)
        request = Request(
            Run("model", seconds=seconds, audience=audience), source, filename, settings, enlarge
        )
        tell(0.0, "Checking")
        outcome = request.outcome()
        if not (subject := outcome.subject):
            return Profile(outcome.report, None)
        tell(0.4, "Estimating")
        built_ins = same_problem(subject.call)
        fastest = min(built_ins, key=lambda each: each.estimate.microseconds, default=None)
        speed = _speed(outcome, subject, fastest)
        if not (speed.is_done or speed.is_too_small):
            tell(0.6, "Trying other launches")
            advice = advice_for(request, subject, outcome.target, built_ins, speed.floor_us)
            speed = replace(speed, advice=advice)
        if device:
            tell(0.9, "Timing")
            speed = _timed(speed, subject, device.name, most_timed)
    return Profile(outcome.report, speed)


def _device(backend: str) -> gpu.Device | None:
    if backend not in ("auto", "gpu", "model"):
        raise InputError(f"There is no backend {backend!r}. Choose auto, gpu or model.")
    found = None if backend == "model" else gpu.find_device()
    if isinstance(found, gpu.Absent) and backend == "gpu":
        raise gpu.GpuError(f"{found.reason} {found.fix}")
    return found if isinstance(found, gpu.Device) else None


def _speed(outcome: Outcome, subject: ProfiledKernel, fastest: BuiltIn | None) -> Speed:
    call, estimate, plan = subject.call, subject.estimate, subject.plan
    used = {
        buffer.name: min(buffer.nbytes, estimate.bytes_used.get(buffer.name, 0)) for buffer in plan.buffers
    }
    read = sum(used[buffer.name] for buffer in plan.inputs)
    in_place = call.claim and call.claim.answer.kind != "vector"
    written = 0 if in_place else sum(used.get(name, 0) for name in call.written)
    size = " × ".join(f"{side:,}" for side in call.shape) if len(call.shape) > 1 else size_text(call.n)
    launch = (
        f"{size} {call.dtype} values, in {counted(call.geometry.blocks, 'block')} of "
        f"{' × '.join(map(str, call.block))} thread{'s' if call.geometry.threads > 1 else ''}"
    )
    return Speed(
        launch,
        {"n": show(call.shape), "block": show(call.block), "grid": show(call.grid)},
        estimate,
        estimate.card.launch_us + estimate.card.memory_us(read, written),
        written > read / 10,
        fastest,
        notes=tuple(filter(None, _notes(outcome, subject))),
    )


def _notes(outcome: Outcome, subject: ProfiledKernel) -> list[str]:
    call, report = subject.call, outcome.report
    notes = [
        outcome.note,
        f"It was checked with n = {show(subject.checked.call.shape)}: {report.standing.headline}.",
    ]
    sizes = [
        f"{name} = {call.scalars[name]:,}" for name in subject.checked.completed.sizes if name in call.scalars
    ]
    if len(sizes) > len(call.shape):
        notes.append(f"Its sizes are {', '.join(sizes)}.")
    if call.claim and call.claim.answer.kind == "partials" and not call.passes and call.geometry.blocks > 1:
        notes.append("It leaves partial results, and combining those is not in its time.")
    notes += [
        f"The loop on line {line} waits for other threads. How long is not known, so the estimate may be "
        "too low."
        for line in dict.fromkeys(subject.estimate.waits)
    ]
    return notes


def _timed(speed: Speed, subject: ProfiledKernel, device: str, most: int) -> Speed:
    call = subject.call
    try:
        if call.n > most:
            raise InputError(f"The limit for that is {most:,} values.")
        if speed.estimate.microseconds > _LONGEST_TIMED_US:
            raise InputError("One run would take seconds.")
        case = BenchmarkCase(YOURS, call.n, call.geometry.threads, call.dtype)
        ours, _ = gpu.call(time_plan, case, replace(subject.plan, answer=None), seconds=CASE_SECONDS)
        speed = replace(speed, measured=Measured(ours.median_us, device))
    except LabError as error:
        return replace(speed, notes=(*speed.notes, f"It was not timed on the {device}. {error}"))
    if not (fastest := speed.fastest):
        return speed
    try:
        return replace(
            speed, fastest=replace(fastest, measured=Measured(measure(fastest.case).median_us, device))
        )
    except LabError as error:
        return replace(speed, notes=(*speed.notes, f"{fastest.name} was not timed. {error}"))

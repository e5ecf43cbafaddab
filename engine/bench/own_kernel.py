"""Time a user's own kernel, beside the built-in ones and the libraries on the same problem."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..analysis.report import Report
from ..analysis.timings.placing import YOURS, Placing
from ..analysis.timings.results import BenchmarkCase
from ..backends import gpu
from ..compiler import limits
from ..core.choices import whole
from ..core.data.patterns import Pattern
from ..core.errors import InputError, addressing
from ..core.number_types import INPUT_TYPES
from ..core.plan import Plan
from ..core.problems import problems
from ..core.text import counted
from ..core.wording import Audience
from ..own.checker.one_run import Run
from ..own.checker.prepare import Prepared, text_of
from ..own.checker.thorough import thorough
from .check_and_time import WrongAnswer, time_plan
from .rivals import rivals
from .suite import CASE_SECONDS, Progress, installed_peers, measure_all, require_gpu

TIMED_N = 2**22
"""The most that the CPU model checks whole, and the size of Harris's ladder."""
_MODEL_SECONDS = 60.0


def time_kernel(
    source: Any,
    *,
    filename: str = "",
    max_n: int = TIMED_N,
    seconds: float = limits.RUN_SECONDS,
    audience: Audience = "python",
    progress: Progress | None = None,
    **settings: Any,
) -> Placing:
    """Check it as `check` does. If it is correct, check it on up to `max_n` values too, and time that."""
    origin, tell = require_gpu(), progress or (lambda *_: None)
    most = min(whole(max_n, "The largest size", 1, 2**28), TIMED_N)
    with addressing(audience):
        run = Run("gpu", repeats=1, seconds=seconds, audience=audience)
        source, settings = text_of(source, settings)
        tell(0, "Checking")
        given = run.prepare(source, filename, settings)
        report: Report = thorough(run, given)
        if report.verdict != "correct":
            raise InputError(
                f"Only a correct kernel is timed, and its check says: {report.standing.headline}."
            )
        tell(0, "Checking on a longer input")
        timed, report, note = _enlarged(run, given, report, most)
    case = _case(timed.plan)
    measurement, result = gpu.call(time_plan, case, timed.plan, seconds=CASE_SECONDS)
    if not report.judge(result).correct:
        raise WrongAnswer("The kernel's answer was wrong in a timed run, so it has no time.")
    others = measure_all(rivals(case, installed_peers()) if _has_rivals(timed.plan) else [], progress)
    notes = (note, *_untimed(timed.plan), *others.skipped, *others.wrong)
    return Placing(origin, measurement, tuple(others.times.values()), tuple(filter(None, notes)))


def _enlarged(run: Run, given: Prepared, report: Report, most: int) -> tuple[Prepared, Report, str]:
    """With more rows, or more values, if it is correct there too; else as it was, and why."""
    call = given.call
    shape = (most // (call.n // call.shape[0]), *call.shape[1:])
    if shape[0] <= call.shape[0]:
        return given, report, ""
    why, n = "it could not be launched", "x".join(f"{size:,}" for size in shape)
    with suppress(InputError):
        data = call.data if isinstance(call.data, Pattern) else Pattern("digits")
        larger = given.resized(shape, data)
        checked = replace(run, seconds=_MODEL_SECONDS).report(larger)
        if checked.verdict == "correct":
            return larger, checked, f"It was checked again, and timed, with n = {n}."
        why = f"its check ends in “{checked.standing.headline}”"
    note = f"It was timed at your n, since with n = {n} {why}."
    return given, report, f"{note} On a short input, most of any kernel's time is its start."


def _case(plan: Plan) -> BenchmarkCase:
    assert plan.problem
    values, per, threads = plan.inputs[0], plan.framing.per, plan.launches[0].threads
    whole_row = values.size if plan.problem.per_row and not per else 0
    columns = plan.framing.width if per in ("row", "column") else whole_row
    return BenchmarkCase(
        YOURS, values.size, threads, values.dtype, plan.problem.name, columns, per == "column"
    )


def _has_rivals(plan: Plan) -> bool:
    if plan.problem is None or plan.problem.name not in problems() or plan.dtype not in INPUT_TYPES:
        return False
    return plan.framing.per in (None, "row") or (plan.framing.per, plan.problem.name) == ("column", "sum")


def _untimed(plan: Plan) -> list[str]:
    """What the others' times include, and this one's does not."""
    answer = plan.answer
    if answer and answer.kind == "partials" and (left := answer.count // answer.width) > 1:
        return [f"It leaves {counted(left, 'partial result')}, and combining those is not in its time."]
    return []

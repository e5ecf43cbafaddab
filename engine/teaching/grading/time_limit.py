"""A task's limit on the estimated time. An estimate is the same on every machine, as a mark must be."""

from ...analysis.findings.finding import Finding
from ...analysis.limits.wording import CARD, limit_text, time_text
from ...bench.profiler.scaling import Sizes
from ...bench.profiler.subject import ProfiledKernel
from ...core.errors import LabError
from ...core.geometry import show
from .requirement import unmet
from .staging import Stage
from .task import Shape


def judge_time(stage: Stage) -> tuple[Shape, Finding | None]:
    """The grid of the timed launch, and the failure if it is too slow. The kernel has passed all trials."""
    task, timed = stage.task, stage.task.timed
    assert task.most_us
    *_, prepared = stage.builds(max(task.trials, key=lambda trial: trial.n))
    size = f"n = {show(timed.shape)}"
    try:
        subject = ProfiledKernel.of(prepared, Sizes(timed.shape, task.args), task.settings(timed)["grid"])
        if not subject.works:
            why = f"With {size}, it leaves part of its input unread, or goes outside an array."
            return subject.call.grid, unmet("It does not work at the size that is timed", why)
    except LabError as error:
        return (1,), unmet("Its time cannot be estimated", str(error))
    estimate = subject.estimate
    if estimate.microseconds <= task.most_us:
        return subject.call.grid, None
    why = (
        f"The task allows {time_text(task.most_us)} for {size}, by the estimate for an {CARD}. "
        f"What limits it: {limit_text(estimate)}. {estimate.limit.why}"
    )
    headline = f"Right, but too slow: about {time_text(estimate.microseconds)}"
    return subject.call.grid, unmet(headline, why, estimate.limit.line or 0)

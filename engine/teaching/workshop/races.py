"""Shows what a race condition does, where the run that found it happened to get the right answer."""

from ...analysis.report import Report
from ...backends.execute import execute
from ...backends.model.schedule import SCHEDULES, Schedule
from ...core.plan import Plan

SECONDS = 2
"""The limit for each run. A kernel that waits for another thread may never end under some schedules."""


def exposed(report: Report, plan: Plan) -> tuple[Report, Schedule] | None:
    """The same run under the first schedule that makes its answer wrong, if there is one."""
    if not report.correct or not any(finding.kind.startswith("race") for finding in report.findings):
        return None
    for order in map(Schedule, SCHEDULES):
        other = Report(
            execute(plan, backend="model", shown=None, schedule=order, thorough=True, seconds=SECONDS)
        )
        if other.correct is False and not other.trace.unfinished:
            return other, order
    return None

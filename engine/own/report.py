"""The report that the front door returns. It looks for a tested fix when first asked for one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec

from ..analysis.findings.finding import Finding
from ..analysis.report import Report
from .checker.report import CheckReport
from .fix.fix import Fix, FixResult

_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True, eq=False, repr=False)
class FixableReport(CheckReport):
    sought: list[FixResult] = field(default_factory=list)
    """The result of the search for a fix, once it has run."""

    @classmethod
    def of(cls, report: Report) -> "FixableReport":
        """The same report. Whatever has been analysed already is kept."""
        fixable = cls(report.trace, report.notes)
        vars(fixable).update(vars(report))
        return fixable

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Once a fix has been tested, the findings carry it as their advice."""
        found = super().findings
        return tuple(map(self.sought[0].advised, found)) if self.sought else found

    @property
    def mending(self) -> FixResult:
        """The search for a fix, run when it is first asked for. Its `why_not` says why there is none."""
        if not self.sought:
            from .fix.offer import fix_for_report

            self.sought.append(fix_for_report(self))
        return self.sought[0]

    @property
    def fix(self) -> Fix | None:
        return self.mending.fix


def for_users(function: Callable[_Arguments, Report], module: str) -> Callable[_Arguments, FixableReport]:
    """`function`, with its report turned into a `FixableReport`. `module` is where it will be kept."""

    @wraps(function)
    def called(*arguments: _Arguments.args, **settings: _Arguments.kwargs) -> FixableReport:
        return FixableReport.of(function(*arguments, **settings))

    called.__module__ = module  # so that it can be pickled
    return called

"""One submission's mark, as the teacher gets it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...core.errors import CompileError, InputError, LabError, LimitError
from .marking import Marking
from .requirement import TASK

Status = Literal["passed", "failed", "refused", "unfinished", "skipped"]
"""A file is refused if it never ran, and skipped if it has no code. A limit may leave it unfinished."""

_LONGEST_REASON = 600


@dataclass(frozen=True)
class MarkRow:
    file: str
    status: Status
    reason: str = ""
    """Empty if it passed."""
    line: int = 0
    trials: list[dict[str, Any]] = field(default_factory=list)
    findings: list[dict[str, Any]] = field(default_factory=list)
    feedback: str = ""
    """Its page, where one was written."""
    feedback_error: str = ""
    """Why its page could not be written."""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @classmethod
    def of(cls, file: str, marking: Marking) -> "MarkRow":
        shown, report = marking.shown, marking.report
        trials = marking.to_json()["trials"]
        if not (fault := shown.failure):
            return cls(file, "passed", trials=trials)
        kind, line = "" if fault.kind == TASK else fault.kind, f"line {fault.line}" if fault.line else ""
        place = ", ".join(filter(None, (kind, line, shown.launch)))
        reason = f"{fault.headline} ({place}). {fault.what}".strip()
        findings = [{"kind": f.kind, "line": f.line, "message": f.message} for f in report.findings]
        status: Status = "unfinished" if report.trace.unfinished else "failed"
        return cls(file, status, reason, fault.line, trials, findings)

    @classmethod
    def of_error(cls, file: str, error: LabError) -> "MarkRow":
        words = " ".join(error.message.split())
        words = words if len(words) <= _LONGEST_REASON else f"{words[:_LONGEST_REASON]}…"
        line = f" (line {error.line})" if error.line else ""
        refused = isinstance(error, InputError | CompileError | LimitError)
        what = (
            "Does not compile" if isinstance(error, CompileError) else "Not run" if refused else "Not marked"
        )
        return cls(file, "refused" if refused else "unfinished", f"{what}{line}. {words}", error.line or 0)

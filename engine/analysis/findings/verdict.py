"""The four verdicts, and their words. Only `correct` earns a tick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.comparison import Comparison
from ...core.trace.data import Trace
from .finding import Finding

Verdict = Literal["correct", "faulty", "unverified", "incomplete"]
MARKS: dict[Verdict, str] = {"correct": "✓", "faulty": "✗", "unverified": "?", "incomplete": "…"}


@dataclass(frozen=True)
class Standing:
    verdict: Verdict
    words: str
    condition: str = ""
    """What must hold of the user's own launch for the words to be true, as in "if out starts at 0"."""

    @property
    def headline(self) -> str:
        return f"{self.words}, {self.condition}" if self.condition else self.words


def standing(trace: Trace, comparison: Comparison, findings: Sequence[Finding]) -> Standing:
    stopped = bool(trace.gpu and trace.gpu.error)
    if trace.checked == "incomplete":
        return Standing("incomplete", "Did not finish")
    if stopped:
        return Standing("faulty" if findings else "unverified", "The GPU stopped it")
    if comparison.correct is False:
        return Standing("faulty", "Precision lost" if comparison.precision_lost else "Wrong")
    if findings:
        return Standing("faulty", "Right, but has a bug" if comparison.correct else "Has a bug")
    if comparison.correct is None or trace.doubts:
        return Standing("unverified", "Unverified")
    *others, last = trace.conditions or ("",)
    return Standing("correct", "Correct", last and f"if {', '.join(others)}{', and ' * bool(others)}{last}")


def sources_text(trace: Trace) -> str:
    """Which settings were given, which read, and which assumed."""
    heads = {"given": "Given", "read": "Read from the host code", "assumed": "Assumed"}
    groups = {
        head: [name for name, each in trace.sources.items() if each == source]
        for source, head in heads.items()
    }
    return " ".join(f"{head}: {', '.join(names)}." for head, names in groups.items() if names)

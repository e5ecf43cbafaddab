"""The four verdicts, and their words. Only `correct` is a pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.comparison import Comparison
from ...core.trace.data import Trace
from .finding import Finding

Verdict = Literal["correct", "faulty", "unverified", "incomplete"]
MARKS: dict[Verdict, str] = {"correct": "✓", "faulty": "✗", "unverified": "?", "incomplete": "…"}
_FAULTS = {
    "host-call": "Faulty launch",
    "oob-shared": "Out of bounds",
    "oob-global": "Out of bounds",
    "barrier-divergence": "Barrier that not all threads reach",
    "race-shared": "Race condition",
    "race-global": "Race condition",
    "bad-shuffle": "Faulty shuffle",
    "uninit-read": "Uninitialised value",
    "narrowing": "Type too narrow",
    "overflow": "Overflow",
    "wrong-result": "Faulty calculation",
}


@dataclass(frozen=True)
class Standing:
    verdict: Verdict
    words: str
    condition: str = ""
    """What must hold for the words to be true, as in "if out starts at 0"."""

    @property
    def headline(self) -> str:
        return f"{self.words}, {self.condition}" if self.condition else self.words


def standing(trace: Trace, comparison: Comparison, findings: Sequence[Finding]) -> Standing:
    stopped = bool(trace.gpu and trace.gpu.error)
    if trace.checked == "incomplete":
        return Standing("incomplete", "Did not finish")
    if trace.excuse:
        return Standing("unverified", trace.excuse)
    if stopped:
        return Standing("faulty" if findings else "unverified", "The GPU stopped it")
    if comparison.correct is False:
        words = "Precision lost" if comparison.precision_lost else "Wrong"
        article = (
            "an" if trace.presumed[:1] in tuple("aeiou") or trace.presumed.startswith(("RMS", "L2")) else "a"
        )
        return Standing(
            "faulty", words, trace.presumed and f"if it is meant to be {article} {trace.presumed}"
        )
    if findings:
        fault = _FAULTS.get(findings[0].kind, "A bug")
        by_luck = comparison.correct and findings[0].kind != "host-call"
        return Standing("faulty", f"{fault}: the answer was right only by luck" if by_luck else fault)
    if comparison.correct is None or trace.doubts:
        return Standing("unverified", "Unverified")
    *others, last = trace.conditions or ("",)
    clauses = f"{', '.join(others)}, and {last}" if others else last
    return Standing("correct", "Correct", clauses and f"if {clauses}")

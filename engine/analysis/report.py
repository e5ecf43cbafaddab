"""A trace with its analysis: what `run`, `lesson` and `check` return."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.comparison import Comparison, judge
from ..core.geometry import trimmed
from ..core.problems.reference import Number, Result
from ..core.trace.data import Totals, Trace
from .drawn_cells import MAX_CELLS
from .findings.finding import Finding
from .findings.rank import fault_kinds, find
from .findings.verdict import Standing, Verdict, standing
from .steps.make_story import make_story
from .story import Step, Story
from .words import number


def json_number(value: Result) -> Any:
    """JSON has no NaN or infinity, and its readers round integers beyond 2^53: those become strings."""
    if isinstance(value, tuple):
        return [json_number(v) for v in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    trace: Trace
    notes: tuple[str, ...] = ()
    """What the reader should know besides: what was assumed, and what was left unchecked."""

    @property
    def recorded(self) -> "Report":
        """The same run, labelled as a recording."""
        return replace(self, trace=replace(self.trace, origin=self.trace.origin.recorded))

    @cached_property
    def story(self) -> Story:
        return make_story(self.trace)

    @cached_property
    def comparison(self) -> Comparison:
        return self.judge(self.trace.result)

    @cached_property
    def _findings(self) -> tuple[Finding, ...]:
        """A plainly sound run needs no story, which takes longer than the run."""
        return find(self.trace, self.story, self.comparison) if self.kinds else ()

    @cached_property
    def kinds(self) -> set[str]:
        """The kinds of its findings, which are known sooner than the findings."""
        return set() if self.trace.excuse else fault_kinds(self.trace, self.comparison)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Causes first, then their consequences."""
        return self._findings

    @cached_property
    def standing(self) -> Standing:
        return standing(self.trace, self.comparison, self.findings)

    @property
    def verdict(self) -> Verdict:
        is_faulty = self.kinds and self.trace.checked != "incomplete"
        return "faulty" if is_faulty else self.standing.verdict

    @property
    def outputs(self) -> dict[str, np.ndarray]:
        return {output.name: output.values for output in self.trace.outputs}

    @property
    def totals(self) -> Totals | None:
        return self.trace.totals

    @property
    def result(self) -> Result:
        return self.trace.result

    @property
    def expected(self) -> Result:
        return self.trace.reference.expected

    @property
    def correct(self) -> bool | None:
        """None where there is no reference, or a doubt that it is the right one."""
        return None if self.verdict == "unverified" else self.comparison.correct

    @property
    def exit_status(self) -> int:
        """0: correct or unverified. 1: faulty. 2: incomplete."""
        return {"faulty": 1, "incomplete": 2}.get(self.verdict, 0)

    def judge(self, result: Result) -> Comparison:
        """The verdict on another answer to the same problem, such as one bar of a histogram."""
        return judge(result, self.trace.reference, self.trace.dtype, self.trace.depth)

    def to_json(self) -> dict[str, Any]:
        trace = self.trace
        notes = trace.unfinished, *trace.doubts, trace.origin.note, self.comparison.note
        document = {
            "title": trace.title,
            "settings": trace.settings,
            "origin": trace.origin.kind,
            "origin_label": trace.origin.label,
            "result": json_number(self.result),
            "expected": json_number(self.expected),
            "correct": self.correct,
            "verdict": self.verdict,
            "headline": self.standing.headline,
            "conditions": list(trace.conditions),
            "doubts": list(trace.doubts),
            "sources": trace.sources,
            "outputs": {name: json_number(tuple(values.tolist())) for name, values in self.outputs.items()},
            "checked": trace.checked,
            "passes": [{"grid": _size(p.grid), "block": _size(p.block)} for p in trace.passes],
            "steps": [self._step_json(index, step) for index, step in enumerate(self.story.steps)],
            "findings": [
                {"kind": f.kind, "line": f.line, "called_from": list(f.called_from), "message": f.message}
                for f in self.findings
            ],
            "totals": trace.totals and asdict(trace.totals),
            "shared_bytes_needed": trace.shared_needed,
            "notes": list(filter(None, (*notes, *self.notes))),
        }
        if gpu := trace.gpu:
            document["gpu"] = {
                "device": gpu.device,
                "error": gpu.error or None,
                "recorded_result": json_number(gpu.recorded_result),
                "values_compared": gpu.agreement.compared if gpu.agreement else 0,
                "values_differing": gpu.agreement.differing if gpu.agreement else 0,
                "histogram": [{"result": json_number(r), "runs": runs} for r, runs in gpu.histogram],
            }
        return document

    def _step_json(self, index: int, step: Step) -> dict[str, Any]:
        arrays: dict[tuple[str, int], dict[int, Number | None]] = defaultdict(dict)
        for strip in (strip for strip in self.story.strips if strip.space == "shared"):
            numbers = self.story.numbers(index, strip)
            array = strip.name.partition("[]")[0], strip.length * strip.members
            arrays[array].update(zip(strip.places.tolist(), numbers, strict=True))
        shared = [
            json_number(held.get(cell))
            for (_, length), held in arrays.items()
            for cell in (range(length) if length <= MAX_CELLS else sorted(held))
            if 0 <= cell < length
        ]
        return {
            "kind": step.kind,
            "name": step.name,
            "phase": step.phase or None,
            "stride": step.stride,
            "line": step.line,
            "shared": shared,
            "active_threads": step.active_threads,
            "divergent_warps": step.divergent_warps,
            "bank_conflict_ways": step.bank_conflict_ways,
            "barriers": step.barriers,
            "sectors": step.sectors,
            "caption": step.caption,
        }

    def __repr__(self) -> str:
        result, expected = (number(x) if isinstance(x, tuple) else x for x in (self.result, self.expected))
        head = f"{self.trace.title}: {result} (expected {expected}) [{self.trace.origin.label}]"
        lines = [f"line {f.line}: {f.kind}: {f.message}" for f in self.findings]
        return "\n".join(
            filter(None, [head, self.standing.headline, self.trace.unfinished, *self.trace.doubts, *lines])
        )


def _size(size: tuple[int, int, int]) -> int | list[int]:
    """A number for a 1-D size, otherwise a list without its trailing ones."""
    return size[0] if size[1:] == (1, 1) else list(trimmed(size))

"""Checks a candidate: at the user's launch, over the sweep, and under every schedule."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from ...analysis.report import Report
from ...backends.model.schedule import SCHEDULES
from ...compiler import limits
from ...compiler.paste.repair import Paste
from ...core.errors import CompileError, InputError, LimitError, UnsupportedError, WorkerError
from ...core.geometry import trimmed
from ...core.trace.hazards import Access, DroppedInput, Hazard, WrongAnswerStored
from ..checker.call_table import result_of
from ..checker.compile_paste import in_worker
from ..checker.prepare import Prepared, prepare
from ..checker.run import check
from ..sweeps.search import sweep
from .candidate import Candidate, FixStep, joined
from .edits.edit import Edit, Symptoms
from .edits.propose import propose
from .resolved import resolved_settings, source_of
from .untouched import Untouched

_HOW_TO_RUN = ("backend", "show_pass", "show_block", "repeats", "schedule", "seconds", "audience")
_REFUSALS = (CompileError, InputError, LimitError, UnsupportedError)
MOST_THREADS_ALONE = 2**15
_PATIENCE = 10
"""One thread at a time is about this much slower, so a schedule gets as many times a check's limit."""


class Stage(IntEnum):
    NOTHING = 0
    LAUNCH = 1
    SWEEP = 2
    SCHEDULES = 3


@dataclass(frozen=True, eq=False)
class FixOutcome:
    passed: Stage
    report: Report
    """The report of the run that failed. If none failed, it is the report of the user's launch."""
    seen_at: str = ""
    """The input of that run, if the sweep chose it."""
    inputs: int = 0
    """How many inputs the sweep tried."""
    slow_blocks: int = 0
    """How many blocks ran one thread at a time, if not all."""

    @property
    def distance(self) -> float:
        """A guess at the cost of the edits that are still needed."""
        findings = self.report.findings
        causes = [finding for finding in findings if finding.kind != "wrong-result"]
        lost = sum(h.count for finding in findings for h in finding.hazards if isinstance(h, DroppedInput))
        if not causes:
            return 0.6 + 0.3 * min(lost / max(math.prod(_shape(self.report)), 1), 1)
        wrong_result = 0.6 if len(findings) > len(causes) else 0
        return sum(1 + min(len(finding.hazards), 5) / 20 for finding in causes) + wrong_result

    def improves_on(self, earlier: "FixOutcome", step: FixStep) -> bool:
        if self.passed != earlier.passed:
            return self.passed > earlier.passed
        if self.seen_at != earlier.seen_at:
            return self.report.trace.n >= earlier.report.trace.n
        kinds = [{finding.kind for finding in each.report.findings} for each in (earlier, self)]
        if step.edit.guess:  # a sound edit may uncover another fault; a guess more likely made it
            return kinds[1] <= kinds[0] and self.distance < earlier.distance
        gone = _faults(earlier.report, step.kind) - _faults(self.report, step.kind)
        return bool(gone) or step.kind == "wrong-result" or self.distance < earlier.distance


def _faults(report: Report, kind: str) -> set[tuple[str, int]]:
    return {
        (h.array, h.reach) for finding in report.findings if finding.kind == kind for h in finding.hazards
    }


def _shape(report: Report) -> tuple[int, ...]:
    return tuple(map(int, str(report.trace.settings["n"]).split("x")))


class Trials:
    def __init__(self, faulty: Report, paste: Paste, filename: str, settings: Mapping[str, Any]) -> None:
        self.language, self.filename, self.kernel = paste.language, filename, faulty.trace.title
        self.seconds = settings.get("seconds", limits.RUN_SECONDS)
        self.given = self.prepare(paste.text, settings)
        self.may_relaunch = settings.get("audience") != "exercise"
        self.pinned = resolved_settings(self.given)
        self.settings = joined(_what(settings), self.pinned)
        self.good = ("correct",) if faulty.trace.op and not faulty.trace.doubts else ("correct", "unverified")

        self._loses_work = "wrong-result" in faulty.kinds

    @cached_property
    def _untouched(self) -> Untouched | None:
        """The outputs that a fix must keep. None if a reference judges them, or if they lack some inputs."""
        is_free = self.given.call.is_compared or self._loses_work
        return None if is_free else Untouched(self.given.plan, self.seconds)

    def prepare(self, text: str, settings: Mapping[str, Any]) -> Prepared:
        return prepare(text, filename=self.filename, seconds=self.seconds, **_what(settings))

    def _keywords(self, candidate: Candidate) -> dict[str, Any]:
        how = {"filename": self.filename, "backend": "model", "show_block": 0, "seconds": self.seconds}
        return joined(self.settings, candidate.settings) | how

    def as_it_stands(self, start: Candidate, faulty: Report) -> FixOutcome:
        """The outcome before any edit. A fault at the user's own size comes before one that a sweep found."""
        if _shape(faulty) == self.given.call.shape:
            return FixOutcome(Stage.NOTHING, faulty)
        own = self.outcome(start, Stage.LAUNCH)
        return (
            own
            if own and not own.passed
            else FixOutcome(Stage.LAUNCH, faulty, f"n = {faulty.trace.settings['n']}")
        )

    def outcome(self, candidate: Candidate, goal: Stage) -> FixOutcome | None:
        """Tests a candidate. Returns None if it is refused, or changes outputs that had no fault."""
        try:
            report = check(candidate.text, **self._keywords(candidate))
            if report.verdict not in self.good or report.trace.excuse:
                return FixOutcome(Stage.NOTHING, report)
            if self._untouched and not self._untouched.are_kept_by(report):
                return None
            return (
                FixOutcome(Stage.LAUNCH, report) if goal == Stage.LAUNCH else self._further(candidate, report)
            )
        except _REFUSALS:
            return None

    def _further(self, candidate: Candidate, report: Report) -> FixOutcome:
        keywords = self._keywords(candidate)
        own_grid = source_of(self.given, "grid") == "given" or "grid" in candidate.settings
        swept = sweep(
            candidate.text, within_reach=True, **joined(keywords, {} if own_grid else {"grid": None})
        )
        if not swept.exit_status:
            return self.scheduled(candidate, FixOutcome(Stage.SWEEP, report, inputs=len(swept.trials)))
        failed = swept.smallest
        return FixOutcome(Stage.LAUNCH, swept.report, f"n = {failed.n}" if failed else "", len(swept.trials))

    def scheduled(self, candidate: Candidate, swept: FixOutcome) -> FixOutcome:
        """Tests a candidate under the other schedules. One kind of data is enough to vary the order."""
        keywords = self._keywords(candidate)
        keywords["seconds"] = min(_PATIENCE * self.seconds, limits.MAX_RUN_SECONDS)
        keywords["data"] = "digits" if keywords.get("data") is None else keywords["data"]
        fewer = self._fewer_blocks(keywords["data"])
        for schedule in list(SCHEDULES)[1:]:
            own = joined(keywords, fewer if schedule == "one-at-a-time" else {})
            if (other := check(candidate.text, schedule=schedule, **own)).verdict not in self.good:
                return FixOutcome(Stage.SWEEP, other)
        return replace(swept, passed=Stage.SCHEDULES, slow_blocks=fewer.get("grid", 0))

    def _fewer_blocks(self, data: Any) -> dict[str, Any]:
        """Settings that run only the first blocks, if the launch is too large for one thread at a time."""
        call = self.given.call
        blocks, threads = call.geometry.blocks, call.geometry.threads
        if blocks * threads <= MOST_THREADS_ALONE or len(call.grid) > 1:
            return {}
        kept = MOST_THREADS_ALONE // 4 // threads
        shape = (math.ceil(call.shape[0] / blocks) * kept, *call.shape[1:])
        own = data if isinstance(data, str) else np.resize(data, shape)
        return {"n": shape, "grid": kept, "data": own}

    def is_beyond_the_launch(self, outcome: FixOutcome) -> bool:
        """Whether it fails only on larger inputs, where the user launches one block or works on rows."""
        call, shape = self.given.call, _shape(outcome.report)
        larger = bool(outcome.seen_at) and all(map(operator.ge, shape, call.shape)) and shape != call.shape
        return larger and (call.geometry.blocks == 1 or len(shape) > 1)

    def edits(self, candidate: Candidate, outcome: FixOutcome) -> list[tuple[Edit, str]]:
        """The edits to try next, each with the kind of the finding that it is meant to fix."""
        report, trace = outcome.report, outcome.report.trace
        prepared = self.prepare(candidate.text, joined(self.settings, candidate.settings))
        call = prepared.call
        roles = [*call.inputs, *call.arguments]
        symptoms = Symptoms(
            kernel=self.kernel,
            faults=tuple(_plainest_first(f.hazard, f.hazards, f.line) for f in report.findings),
            op=trace.op,
            operator=call.problem.operator if call.problem else None,
            shape=_shape(report),
            block=call.block,
            grid=trimmed(trace.passes[0].grid),
            shared_bytes=trace.passes[0].shared_bytes,
            shared_needed=trace.shared_needed,
            roles={role.name: role.role for role in roles},
            dtypes={role.name: role.parameter.dtype for role in roles},
            result=result_of(prepared),
            passes=call.passes,
            assumed=frozenset(
                name for name in ("grid", "shared bytes") if source_of(self.given, name) == "assumed"
            ),
            swept=bool(outcome.seen_at),
        )
        try:
            edits = in_worker(propose, Paste(candidate.text, self.language), symptoms)
        except (WorkerError, LimitError):  # syntax too odd or too large to edit: the findings still stand
            return []
        edits = [edit for edit in edits if self.may_relaunch or not edit.settings]
        return [(edit, report.findings[edit.fault].kind) for edit in edits]


def _what(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _HOW_TO_RUN}


def _plainest_first(told: Hazard | None, hazards: tuple[Hazard, ...], line: int) -> tuple[Hazard, ...]:
    """A finding's hazards, with its main one first. A wrong answer that has none gets a stand-in."""
    told = told or WrongAnswerStored(at=Access(0, 0, 0, line, 0))
    return (told, *(hazard for hazard in hazards if hazard is not told))

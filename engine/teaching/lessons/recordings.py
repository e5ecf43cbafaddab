"""What a real GPU made of each lesson, for machines without one. `lesson --record` writes it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from ...analysis.report import json_number
from ...core.problems.reference import Result
from ...core.trace.data import DeviceOutcome, Origin
from .case import Case, opening_cases
from .catalogue import LESSONS
from .rounding import RoundingSurvey, survey
from .running import lesson
from .timing import at_full_size, measure

FILE = Path(__file__).with_name("recordings.json")
COMMAND = "reduction-lab lesson --record engine/teaching/lessons/recordings.json"


@dataclass(frozen=True)
class Recordings:
    origin: Origin
    outcomes: dict[str, DeviceOutcome]
    rounding: RoundingSurvey
    times: dict[str, float]
    """In microseconds, for the lessons on speed."""

    def time_of(self, case: Case) -> float | None:
        return self.times.get(_key(case))

    def of(self, case: Case) -> DeviceOutcome | None:
        """Only for the very settings and source that were recorded."""
        return self.outcomes.get(_key(case))


def recorded_cases() -> list[Case]:
    others = [
        Case.of(name, variant=variant.name, n=n, block=block)
        for name, each in LESSONS.items()
        for n, block in each.sizes.also_recorded
        for variant in each.variants
    ]
    return [*opening_cases(), *others]


def timed_cases() -> list[Case]:
    return [at_full_size(case) for case in opening_cases() if case.lesson.topic == "speed"]


def record(progress: Callable[[float, str], None] = lambda fraction, text: None) -> dict[str, Any]:
    """Run every lesson on the GPU from this one process, faults included. Gives the file's contents."""
    cases, runs = recorded_cases(), []
    for done, case in enumerate(cases):
        name, variant = case.lesson.name, case.variant.name
        progress(done / (len(cases) + 1), f"{name}, {variant}")
        report = lesson(name, variant=variant, n=case.n, block=case.block, backend="gpu")
        outcome = report.trace.gpu
        assert outcome is not None
        runs.append(
            {
                "key": _key(case),
                "expected": json_number(report.expected),
                "error": outcome.error,
                "histogram": [[json_number(result), count] for result, count in outcome.histogram],
            }
        )
    progress(len(cases) / (len(cases) + 1), "float-order, error against n")
    rounding = survey("gpu")
    return {
        "device": rounding.origin.device,
        "date": date.today().isoformat(),
        "command": COMMAND,
        "runs": runs,
        "rounding": {"sizes": rounding.sizes, "errors": rounding.errors},
        "times": {_key(case): measure(case) for case in timed_cases()},
    }


@cache
def recordings(file: Path = FILE) -> Recordings | None:
    if not file.exists():
        return None
    document = json.loads(file.read_text(encoding="utf-8"))
    origin = Origin("recording", document["device"], document["date"])
    outcomes = {
        run["key"]: DeviceOutcome(
            error=run["error"],
            histogram=tuple((result_of(result), count) for result, count in run["histogram"]),
            device=origin.device,
        )
        for run in document["runs"]
    }
    errors = {order: tuple(each) for order, each in document["rounding"]["errors"].items()}
    rounding = RoundingSurvey(origin, tuple(document["rounding"]["sizes"]), errors)
    return Recordings(origin, outcomes, rounding, document["times"])


def _key(case: Case) -> str:
    code = (
        case.variant.algorithm or hashlib.sha256(case.lesson.source(case.variant).encode()).hexdigest()[:12]
    )
    return f"{case.lesson.name} {case.variant.name} n={case.n} block={case.block} data={case.data} {code}"


def result_of(value: Any) -> Result:
    """The inverse of `json_number`."""
    if isinstance(value, list):
        return tuple(float(each) for each in value)
    if isinstance(value, str):
        return int(value) if value.lstrip("-").isdigit() else float(value)
    return value

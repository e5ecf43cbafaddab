"""The tour as the browser gets it: an outline of its words, and a scene for each thing that is run.

The same JSON serves the Workshop page and the offline file. Values whose key ends in `Html` are escaped here.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from textwrap import dedent
from typing import Any

from ...analysis.report import Report
from ...core.errors import InputError
from ...core.markup import coded_html
from ...figures.canvas.drawing import Box
from ...figures.payload import Json, overview_payload, player_payload
from ...figures.summary import panels
from ...figures.summary.result_panel import result_html
from ...own.fix.fix import FixResult
from ..grading.marking import Marking, mark
from ..grading.task import Edit
from ..lessons.words import order_title
from . import served
from .evidence import evidence_html
from .exercises import Exercise, edit_named, lettered, mark_edit
from .last_hint import last_hint
from .measures import gave, should_give
from .races import exposed
from .record import Evidence, Stop
from .tour import PARTS, gather, stop_named

OVERVIEW_WIDTH = 700
PAIRED_AREA = Box(0, 0, 440, 335)
"""Two runs are drawn small and then scaled up, so that their numbers can be read from a projector."""


@dataclass(frozen=True, eq=False)
class StopScene:
    json: str
    reports: tuple[Report, ...]
    titles: tuple[str, ...]


def prose(text: str) -> str:
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", coded_html(text))


def outline(with_served: bool = False) -> list[Json]:
    """Everything that needs no run, and so holds no answer to a question."""
    parts = PARTS | {served.PART: tuple(served.served().values())} if with_served else PARTS
    return [
        {"name": stop.name, "title": stop.title, "part": part, "minutes": stop.minutes, "core": stop.core}
        | (_stop_words(stop) if isinstance(stop, Stop) else _exercise_words(stop))
        for part, stops in parts.items()
        for stop in stops
    ]


def _stop_words(stop: Stop) -> Json:
    words = {"idea": stop.idea, "question": stop.question, "watch": stop.watch, "takeaway": stop.takeaway}
    return {"kind": "question"} | {f"{name}Html": prose(text) for name, text in words.items()}


def _exercise_words(exercise: Exercise) -> Json:
    solved = exercise.edited(exercise.solution)
    edits = lettered(exercise)
    return {
        "kind": "exercise",
        "taskHtml": prose(exercise.task),
        "demands": exercise.demands,
        "lastHint": exercise.last_hint,
        "hintsHtml": [prose(hint) for hint in exercise.hints],
        "starter": exercise.starter,
        "edits": [
            {"letter": letter, "code": dedent(edit.code), "sourceHtml": _listing(exercise, edit)}
            for letter, edit in edits.items()
        ],
        "sourceHtml": _listing(exercise, None),
        "solution": next((letter for letter, edit in edits.items() if edit.solves), None),
        "solutionHtml": panels.difference_html(exercise.starter, solved, titles=("Starter", "Solution")),
        "whyHtml": prose(exercise.solution.remark if exercise.solution else ""),
    }


def _listing(exercise: Exercise, edit: Edit | None) -> str:
    """With the lines lit that the edits replace."""
    first = exercise.starter[: exercise.starter.index(exercise.gap)].count("\n") + 1
    code, source = (edit.code, exercise.edited(edit)) if edit else (exercise.gap, exercise.starter)
    return panels.listing_html(source, lit=range(first, first + code.count("\n") + 1) if code else ())


def scene(
    name: str,
    edit: str | None = None,
    source: str | None = None,
    backend: str = "auto",
    progress: Callable[..., object] | None = None,
    fix: bool = False,
    recorded: bool = False,
) -> StopScene:
    """Run a stop. For an exercise, mark an `edit` by its letter, one's own `source`, or else the starter.

    With `fix`, one's own source gets the last hint too. What is `recorded` is labelled for showing later.
    """
    stop = served.served().get(name) or stop_named(name)
    if isinstance(stop, Stop):
        if edit is not None or source is not None:
            raise InputError(f"{name} is not an exercise, so it has nothing to mark.")
        evidence = gather(stop, backend, progress)
        return _question(stop, evidence.recorded if recorded else evidence)
    if source is not None:
        marking = mark(stop, source, backend=backend, progress=progress)
        hint = _hint_html(last_hint(stop, source, marking, "", progress)) if fix and stop.last_hint else ""
        return _marked(marking, "", hint)
    chosen = edit_named(stop, edit) if edit else None
    marking = mark_edit(stop, chosen, backend=backend, progress=progress)
    return _marked(marking, chosen.remark if chosen else "", recorded=recorded)


def _question(stop: Stop, evidence: Evidence) -> StopScene:
    reports, quiz = evidence.reports, stop.quiz(evidence)
    titles = stop.titles or tuple(report.trace.title for report in reports)
    kernel = reports[0].trace.source.partition("\n\n\ndef launch(")[0]  # a lesson's host code can wait
    content = {
        "sourceHtml": panels.listing_html(kernel),
        "choices": quiz.choices,
        "answer": quiz.choices.index(quiz.answer),
        "becauseHtml": prose(quiz.because),
        "evidenceHtml": evidence_html(stop, evidence, titles),
        "overview": overview_payload(reports[0], OVERVIEW_WIDTH) if "overview" in stop.panels else None,
        "pictured": "picture" in stop.panels,
        "telling": _telling_step(reports[0]),
        "player": player_payload(
            reports,
            titles,
            overlay=stop.overlay,
            view=stop.view,
            area=PAIRED_AREA if len(reports) > 1 else None,
        ),
    }
    return _scene(content, reports, titles)


def _telling_step(report: Report) -> int:
    return next((f.step for f in report.findings if f.step is not None), len(report.story.steps) - 1)


def _hint_html(fix_result: FixResult) -> str:
    return fix_result.fix._repr_html_() if fix_result.fix else escape(fix_result.why_not)


def _marked(marking: Marking, remark: str, hint_html: str = "", recorded: bool = False) -> StopScene:
    report, shown, symptom = marking.report, marking.shown, ""
    if found := exposed(report, marking.plan):
        report, order = found
        symptom = f"In another order of threads ({order_title(order).lower()}), it gives {gave(report)}. "
        symptom += f"It should give {should_give(report)}."
    report = report.recorded if recorded else report
    content = marking.to_json() | {
        "symptom": symptom,
        "remarkHtml": prose(remark),
        "lastHintHtml": hint_html,
        "shown": f"{shown.trial.title}: {shown.launch}. {symptom}".strip(),
        "resultHtml": result_html(report, brief=True),
        "findingsHtml": panels.findings_html(report) if report.findings or report.trace.unfinished else "",
        "player": player_payload([report]),
    }
    return _scene(content, (report,), (report.trace.title,))


def _scene(content: dict[str, Any], reports: tuple[Report, ...], titles: tuple[str, ...]) -> StopScene:
    content["origins"] = list(dict.fromkeys(report.trace.origin.label for report in reports))
    return StopScene(json.dumps(content, separators=(",", ":")), reports, titles)

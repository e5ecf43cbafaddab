"""The two calls that look for a fix, and the words in which it is offered."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...analysis.report import Report
from ...backends.model.schedule import SCHEDULES
from ...compiler.paste.repair import decode
from ...compiler.source import clean
from ...core.errors import addressing
from ...core.text import counted
from ..checker.compile_paste import in_worker
from ..checker.report import CheckReport, Request
from ..checker.run import check
from .candidate import Candidate, joined
from .fix import Fix, Mending
from .patch import patch_for
from .resolved import settled
from .search import MOST_CANDIDATES, Search
from .trial import Outcome, Stage, Trials

Progress = Callable[..., Any]

_NO_EDIT = "No fix was found: none of the edits that it knows fits this fault."
_NOTHING_TO_MEND = {
    "correct": "It is correct at this launch, so there is nothing to fix.",
    "unverified": "No fault was found, so there is nothing to fix.",
    "incomplete": "The check did not finish, so no fix could be checked either.",
}


def mend(source: Any, *, progress: Progress | None = None, **settings: Any) -> Mending:
    """The smallest fix found that holds at this launch, over the sweep and under every schedule.

    The arguments are those of `check`.
    """
    return _from_source(source, settings, Stage.SCHEDULES, progress)


def mend_at_launch(source: Any, *, progress: Progress | None = None, **settings: Any) -> Mending:
    """Quicker than `mend`: a candidate that holds at this launch, and has been tried no further."""
    return _from_source(source, settings, Stage.LAUNCH, progress)


def _from_source(source: Any, settings: dict[str, Any], goal: Stage, progress: Progress | None) -> Mending:
    report = check(source, **joined(settings, {"backend": "model"}))
    assert report.request is not None
    own = {name: value for name, value in settings.items() if name != "filename"}
    request = replace(report.request, settings={**report.request.settings, "backend": "auto", **own})
    mending = mending_of(replace(report, request=request), goal, progress)
    _ = mending.fix and mending.fix.report.story  # in the queue's worker, where it holds up no page
    return mending


def mending_of(
    report: CheckReport, goal: Stage = Stage.SCHEDULES, progress: Progress | None = None
) -> Mending:
    """For a report from `check` or from `sweep`."""
    if (request := report.request) is None:
        return Mending(None, "Only a kernel that was given to `check` can be fixed.")
    if not report.findings:
        return Mending(None, _NOTHING_TO_MEND.get(report.verdict, _NO_EDIT))
    with addressing(request.settings.get("audience", "python")):
        filename = re.sub(r"\.ipynb$", ".py", request.filename)
        paste = in_worker(clean, decode(request.source, request.filename), filename)
        trials, start = Trials(report, paste, filename, request.settings), Candidate(paste.text)
        search = Search(trials, goal, progress or (lambda *_: None))
        found = search.run(start, trials.as_it_stands(start, report))
        fix = found and _fix(*found, trials, request)
    if not (found and fix):
        return Mending(None, _why_not(search), search.tried)
    return Mending(fix, "", search.tried, _advice(found[0], report))


def _fix(candidate: Candidate, outcome: Outcome, trials: Trials, request: Request) -> Fix | None:
    """Checked once more as the user would: the saved text, their own settings, and the fewest others."""
    patch = in_worker(patch_for, request.source, request.filename, candidate.original, candidate.text)
    wanted, own = joined(trials.pinned, candidate.settings), request.settings
    extra = {
        name: value
        for name, value in candidate.settings.items()
        if own.get(name) is not None or name not in trials.pinned
    }
    for _ in range(2):
        report = check(patch.source, filename=trials.filename, **joined(own, extra))
        found = settled(trials.prepare(patch.source, joined(own, extra)))
        drifted = {n: v for n, v in wanted.items() if n not in extra and str(found.get(n)) != str(v)}
        if not drifted:
            break
        extra |= drifted
    if report.verdict not in trials.good:
        return None
    verified, held = report.verdict == "correct", outcome.passed == Stage.SCHEDULES
    notes = dict.fromkeys(filter(None, [*(step.edit.duty for step in candidate.steps), patch.caveat]))
    evidence = _evidence(outcome, report)
    return Fix(
        _summary(candidate), patch.source, patch.diff, extra, verified, held, evidence, tuple(notes), report
    )


def _summary(candidate: Candidate) -> str:
    clauses = []
    for index, step in enumerate(candidate.steps):
        clause = candidate.advice(index)
        clause = clause[0].lower() + clause[1:] if index else clause
        clauses.append(clause + f" (the sweep found that at {step.seen_at})" * bool(step.seen_at))
    return "; and ".join(clauses) + "."


def _evidence(outcome: Outcome, report: Report) -> str:
    verified = report.verdict == "correct"
    claim = "the fixed kernel is correct" if verified else "the hazards are gone"
    where = "at your launch; other sizes and schedules have not been tried"
    if outcome.passed == Stage.SCHEDULES:
        inputs = "sizes up to yours" if outcome.seen_at else counted(outcome.inputs, "input")
        where = f"at your launch, under all {len(SCHEDULES)} schedules, and for the sweep's {inputs}"
    sentences = [f"On the CPU model {claim} {where}."]
    if outcome.slow_blocks:
        sentences.append(f"One thread at a time, it ran with only {counted(outcome.slow_blocks, 'block')}.")
    if conditions := report.trace.conditions:
        sentences.append(f"This holds if {', and '.join(conditions)}.")
    if not verified:
        sentences += ["Its answer is unverified.", *report.trace.doubts]
    if outcome.seen_at:
        sentences.append(f"At {outcome.seen_at}, which is beyond your launch, it still fails.")
    return " ".join(sentences)


def _advice(candidate: Candidate, report: Report) -> tuple[tuple[str, int, str], ...]:
    """A finding that no step answers went with another."""
    advice = []
    for finding in report.findings:
        own = [
            f"{candidate.advice(index)}."
            for index, step in enumerate(candidate.steps)
            if step.kind == finding.kind
        ]
        advice.append((finding.kind, finding.line, " ".join(own) or "The same fix takes care of this."))
    return tuple(advice)


def _why_not(search: Search) -> str:
    if not search.tried:
        return _NO_EDIT
    limit = f" The search stops at {MOST_CANDIDATES}, or when its time is up." * search.stopped
    text = f"No fix passed its tests, of {search.tried:,} tried.{limit}"
    if search.nearest:
        candidate, outcome = search.nearest
        findings = outcome.report.findings
        where = f"fails at {outcome.seen_at}" if outcome.seen_at else "fails under another schedule"
        fate = (
            f"{where} ({findings[0].kind})"
            if findings
            else "could not be checked further in the time allowed"
        )
        text += f" This works at your launch, but {fate}: {_summary(candidate)}"
    return text

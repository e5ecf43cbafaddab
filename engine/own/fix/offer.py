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
from .fix import Fix, FixResult
from .patch import patch_for
from .resolved import resolved_settings
from .search import MOST_CANDIDATES, FixSearch
from .trial import FixOutcome, Stage, Trials

Progress = Callable[..., Any]

_NO_EDIT = "No fix was found, because none of the known kinds of edit fits this fault."
_NOTHING_TO_FIX = {
    "correct": "It is correct at this launch, so there is nothing to fix.",
    "unverified": "No fault was found, so there is nothing to fix.",
    "incomplete": "The check did not finish, so no fix could be checked either.",
}


def find_fix(source: Any, *, progress: Progress | None = None, **settings: Any) -> FixResult:
    """Finds the smallest fix that passes at this launch, over the sweep and under every schedule.

    The arguments are those of `check`.
    """
    return _from_source(source, settings, Stage.SCHEDULES, progress)


def find_fix_at_launch(source: Any, *, progress: Progress | None = None, **settings: Any) -> FixResult:
    """Finds a fix that passes at this launch. It is tested no further, so this is quicker than `find_fix`."""
    return _from_source(source, settings, Stage.LAUNCH, progress)


def _from_source(source: Any, settings: dict[str, Any], goal: Stage, progress: Progress | None) -> FixResult:
    report = check(source, **joined(settings, {"backend": "model"}))
    assert report.request is not None
    own = {name: value for name, value in settings.items() if name != "filename"}
    request = replace(report.request, settings={**report.request.settings, "backend": "auto", **own})
    fix_result = fix_for_report(replace(report, request=request), goal, progress)
    _ = fix_result.fix and fix_result.fix.report.story  # in the queue's worker, where it holds up no page
    return fix_result


def fix_for_report(
    report: CheckReport, goal: Stage = Stage.SCHEDULES, progress: Progress | None = None
) -> FixResult:
    """Looks for a fix for the findings in a report from `check` or `sweep`."""
    if (request := report.request) is None:
        return FixResult(None, "Only a kernel that was given to `check` can be fixed.")
    if not report.findings:
        return FixResult(None, _NOTHING_TO_FIX.get(report.verdict, _NO_EDIT))
    with addressing(request.settings.get("audience", "python")):
        filename = re.sub(r"\.ipynb$", ".py", request.filename)
        paste = in_worker(clean, decode(request.source, request.filename), filename)
        trials, start = Trials(report, paste, filename, request.settings), Candidate(paste.text)
        search = FixSearch(trials, goal, progress or (lambda *_: None))
        found = search.run(start, trials.as_it_stands(start, report))
        fix = found and _fix(*found, trials, request)
    if not (found and fix):
        return FixResult(None, _why_not(search), search.tried)
    return FixResult(fix, "", search.tried, _advice(found[0], report))


def _fix(candidate: Candidate, outcome: FixOutcome, trials: Trials, request: Request) -> Fix | None:
    """Checks the candidate as the user would: in the saved text, with as few new settings as possible."""
    patch = in_worker(patch_for, request.source, request.filename, candidate.original, candidate.text)
    wanted, own = joined(trials.pinned, candidate.settings), request.settings
    extra = {
        name: value
        for name, value in candidate.settings.items()
        if own.get(name) is not None or name not in trials.pinned
    }
    for _ in range(2):
        report = check(patch.source, filename=trials.filename, **joined(own, extra))
        found = resolved_settings(trials.prepare(patch.source, joined(own, extra)))
        drifted = {n: v for n, v in wanted.items() if n not in extra and str(found.get(n)) != str(v)}
        if not drifted:
            break
        extra |= drifted
    if report.verdict not in trials.good:
        return None
    verified, tested = report.verdict == "correct", outcome.passed == Stage.SCHEDULES
    notes = dict.fromkeys(filter(None, [*(step.edit.duty for step in candidate.steps), patch.caveat]))
    evidence = _evidence(outcome, report)
    return Fix(
        _summary(candidate), patch.source, patch.diff, extra, verified, tested, evidence, tuple(notes), report
    )


def _summary(candidate: Candidate) -> str:
    sentences = []
    for index, step in enumerate(candidate.steps):
        advice = candidate.advice(index)
        sentences.append(f"Also {advice[0].lower()}{advice[1:]}." if index else f"{advice}.")
        if step.seen_at:
            sentences.append(f"Without this change, it fails at {step.seen_at}.")
    return " ".join(sentences)


def _evidence(outcome: FixOutcome, report: Report) -> str:
    verified = report.verdict == "correct"
    claim = "the fixed kernel is correct" if verified else "the faults that were found are gone"
    sentences = [f"On the CPU model, {claim} at your launch."]
    if outcome.passed == Stage.SCHEDULES:
        inputs = "sizes up to yours" if outcome.seen_at else counted(outcome.inputs, "test input")
        sentences.append(
            f"It also passed with its threads in {len(SCHEDULES)} different orders, and on {inputs}."
        )
    else:
        sentences.append("Other sizes and other orders of the threads have not been tried.")
    if outcome.slow_blocks:
        blocks = counted(outcome.slow_blocks, "block")
        sentences.append(f"The slowest order, one thread at a time, was tried with only {blocks}.")
    if conditions := report.trace.conditions:
        sentences.append(f"It works only if {', and '.join(conditions)}.")
    if not verified:
        sentences += ["Its answer is unverified.", *report.trace.doubts]
    if outcome.seen_at:
        sentences.append(f"It still fails at {outcome.seen_at}, which is larger than your input.")
    return " ".join(sentences)


def _advice(candidate: Candidate, report: Report) -> tuple[tuple[str, int, str], ...]:
    """The advice for each finding. A finding with no step of its own was fixed along with another."""
    advice = []
    for finding in report.findings:
        own = [
            f"{candidate.advice(index)}."
            for index, step in enumerate(candidate.steps)
            if step.kind == finding.kind
        ]
        advice.append((finding.kind, finding.line, " ".join(own) or "The same change also fixes this."))
    return tuple(advice)


def _why_not(search: FixSearch) -> str:
    if not search.tried:
        return _NO_EDIT
    text = f"No fix was found. The search tried {counted(search.tried, 'change')}, and none passed all tests."
    if search.stopped:
        text += f" It stops after {MOST_CANDIDATES} changes, or when its time is up."
    if search.nearest:
        candidate, outcome = search.nearest
        findings = outcome.report.findings
        where = (
            f"fails at {outcome.seen_at}" if outcome.seen_at else "fails with its threads in another order"
        )
        fate = (
            f"{where} ({findings[0].kind})"
            if findings
            else "could not be checked further in the time allowed"
        )
        text += f" The following change works at your launch, but {fate}. {_summary(candidate)}"
    return text

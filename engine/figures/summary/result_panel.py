"""A run's verdict, numbers and origin as HTML, styled by `assets.style`."""

from html import escape

from ...analysis.report import Report
from ..canvas.numbers import result_text, rounded, side_by_side
from .html import tag


def standing(report: Report) -> tuple[str, str]:
    """A tone (good, bad or neutral) and the verdict in a few words."""
    if report.trace.gpu and report.trace.gpu.error:
        return "bad", "✗ The GPU stopped it"
    if report.trace.checked == "incomplete":
        return "bad", "! Did not finish"
    if report.correct is False:
        return "bad", "✗ Precision lost" if report.verdict.precision_lost else "✗ Wrong"
    if report.findings:
        return "bad", "! Right, but has a bug" if report.correct else "! Has a bug"
    return ("good", "✓ Correct") if report.correct else ("neutral", "No reference")


def result_html(report: Report, brief: bool = False) -> str:
    """`brief` leaves out everything but the verdict, the two numbers and the origin."""
    trace, verdict = report.trace, report.verdict
    tone, words = standing(report)
    result, expected = side_by_side(report.result, report.expected, trace.dtype)
    facts = [("Result", result)]
    if report.expected is not None:
        facts.append(("Reference", expected))
    if not brief and report.result is not None and verdict.correct is not None:
        rounding = trace.dtype.startswith("float") and (verdict.correct or verdict.precision_lost)
        facts.append(("Rounding error" if rounding else "Error", rounded(verdict.error, 2)))
    parts = [tag("span", "rl-verdict", words)]
    parts += [f'<span class="rl-fact">{name} <b>{escape(value)}</b></span>' for name, value in facts]
    parts.append(tag("span", "rl-origin", trace.origin.label))
    if not brief:
        parts += [tag("span", "rl-why", text) for text in (trace.origin.note, _agreement(report)) if text]
        parts += [tag("p", "rl-note bad", text) for text in _alarms(report)]
        parts += [tag("p", "rl-note", text) for text in (verdict.note, *report.notes) if text]
    return f'<div class="rl-result {tone}{" brief" * brief}" role="status">{"".join(parts)}</div>'


def _agreement(report: Report) -> str:
    check = report.trace.gpu.agreement if report.trace.gpu else None
    if check is None or not check.compared:
        return ""
    if check.differing:
        return f"GPU and CPU model differ in {check.differing:,} of {check.compared:,} recorded values."
    return f"✓ GPU and CPU model agree on all {check.compared:,} recorded values."


def _alarms(report: Report) -> list[str]:
    trace, gpu = report.trace, report.trace.gpu
    alarms = [trace.unfinished] if trace.unfinished else []
    if gpu and gpu.error:
        error = gpu.error.rstrip(".")
        alarms.append(f"{gpu.device or 'The GPU'} reported: {error}. The picture is the CPU model's.")
    elif gpu and gpu.recorded_result is not None and report.findings:
        recorded = result_text(gpu.recorded_result, trace.dtype)
        if recorded != result_text(report.result, trace.dtype):
            alarms.append(f"The picture is of a second, recorded launch, which gave {recorded}.")
    return alarms

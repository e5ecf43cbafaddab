"""A run's comparison, numbers and origin as HTML, styled by `assets.style`."""

from html import escape

import numpy as np

from ...analysis.findings.verdict import MARKS
from ...analysis.report import Report
from ...core.markup import coded_html, element, tag
from ...core.trace.answer import cell_name
from ..canvas.numbers import result_text, rounded, side_by_side
from .matrix_table import is_matrix, matrix_html
from .vector import ALWAYS_WHOLE, is_vector, values_of, vector_html

TONES = {"correct": "good", "faulty": "bad", "unverified": "open", "incomplete": "unfinished"}
_MAP_CELLS = 64


def result_html(report: Report, brief: bool = False, exported: bool = False) -> str:
    """`brief` leaves out everything but the verdict, the result, its reference and the origin.

    An `exported` page is read on other machines, so it does not say why this one used no GPU.
    """
    parts = _headline(report, brief, exported)
    if not brief:
        parts += [*_details(report), *(tag("p", "rl-note", text) for text in report.notes if text)]
    elif is_vector(report):
        parts.append(vector_html(report))
    return _panel(report, parts, brief)


def verdict_html(report: Report) -> str:
    """The top of `result_html`, for a page that puts a finding between it and the details."""
    return _panel(report, _headline(report, brief=False, exported=False))


def result_details_html(report: Report) -> str:
    """The rest of `result_html`, without the report's notes."""
    return _panel(report, _details(report))


def _panel(report: Report, parts: list[str], brief: bool = False) -> str:
    classes = f"rl-result {TONES[report.verdict]}"
    return element("div", f"{classes} brief" if brief else classes, *parts, role="status")


def _headline(report: Report, brief: bool, exported: bool) -> list[str]:
    trace, comparison, standing = report.trace, report.comparison, report.standing
    facts = []
    if not is_vector(report):
        result, expected = side_by_side(report.result, report.expected, trace.dtype)
        facts.append(("Result", result))
        if report.expected is not None:
            facts.append(("Reference", expected))
    if not brief and report.result is not None and comparison.correct is not None:
        whole = isinstance(values_of(report.expected)[0], int)  # as counts and indices are, whatever the data
        rounding = "float" in trace.dtype and not whole and (comparison.correct or comparison.precision_lost)
        error = "rounding error" if rounding else "error"
        name = f"Largest {error}" if is_vector(report) else error.capitalize()
        facts.append((name, rounded(comparison.error, 2)))
    parts = [tag("span", "rl-verdict", f"{MARKS[report.verdict]} {standing.headline}")]
    parts += [f'<span class="rl-fact">{name} <b>{escape(value)}</b></span>' for name, value in facts]
    parts.append(tag("span", "rl-origin", trace.origin.label))
    if not brief:
        why = "" if exported else trace.origin.note
        parts += [tag("span", "rl-why", text) for text in (why, _agreement(report)) if text]
    return parts


def _details(report: Report) -> list[str]:
    parts = []
    if is_vector(report):
        parts.append(matrix_html(report) if is_matrix(report) else vector_html(report))
    parts += [tag("p", "rl-note bad", text) for text in _alarms(report)]
    parts += _computed(report)
    parts += [tag("p", "rl-note doubt", text) for text in report.trace.doubts]
    parts.append(_wrong_map(report))
    if report.comparison.note:
        parts.append(tag("p", "rl-note", report.comparison.note))
    return parts


def _wrong_map(report: Report) -> str:
    """The answer from its first value to its last, with the wrong ones marked."""
    wrong, expected = report.comparison.wrong, report.expected
    if not isinstance(expected, tuple) or not 0 < len(wrong) < len(expected) > ALWAYS_WHOLE:
        return ""
    total = max(len(expected), int(wrong[-1]) + 1)
    edges = np.linspace(0, total, min(total, _MAP_CELLS) + 1).astype(int).tolist()
    cells = ""
    for first, stop, count in zip(edges, edges[1:], np.histogram(wrong, edges)[0].tolist(), strict=False):
        names = " to ".join(
            dict.fromkeys(cell_name(report.trace.answer, index) for index in (first, stop - 1))
        )
        cells += f'<i class="{"wrong" if count else ""}" title="{escape(names)}: {count:,} wrong"></i>'
    label = tag("span", "", "Where the wrong values are")
    return f'<div class="rl-wrong-map">{label}<div>{cells}</div></div>'


def _computed(report: Report) -> list[str]:
    trace = report.trace
    formula = [tag("span", "", " In NumPy: "), tag("code", "", trace.formula)] if trace.formula else []
    return (
        [
            element(
                "p",
                "rl-note computes",
                tag("b", "", "What it computed: "),
                coded_html(trace.computes),
                *formula,
            )
        ]
        if trace.computes
        else []
    )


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

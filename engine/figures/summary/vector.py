"""An answer of several values beside its reference, as a table for a page and as a strip for a sheet."""

import math
from html import escape
from typing import NamedTuple

import numpy as np

from ...analysis.cell_names import indexing_of
from ...analysis.report import Report
from ...analysis.story import Indexing
from ...core.markup import element, tag
from ...core.problems import problems
from ...core.problems.reference import Number, Result
from ...core.text import counted
from ...core.trace.answer import cell_name
from ..canvas.drawing import Box, Label, first_fitting, text_width
from ..canvas.numbers import rounded
from ..canvas.scene import SMALLEST_TYPE, Patch, Scene

MOST_IN_TABLE = 256
ALWAYS_WHOLE = 16
"""A vector this short keeps its right values, however far they are from a wrong one."""
HEIGHT = 42
"""The height of the strip."""
GUTTER = 76
_NEIGHBOURS = 2
_SKIP = 12


class Element(NamedTuple):
    position: int
    place: str
    result: str
    expected: str
    wrong: bool
    after_gap: bool
    """Whether values are left out just before it."""


def is_vector(report: Report) -> bool:
    return report.result is not None and any(isinstance(x, tuple) for x in (report.result, report.expected))


def length(report: Report) -> int:
    return max(map(len, _both(report)))


def _both(report: Report) -> tuple[tuple[Number, ...], tuple[Number, ...]]:
    """The result's values and the reference's. A histogram's include the empty bins after its last count."""
    result, expected, trace = values_of(report.result), values_of(report.expected), report.trace
    if result and trace.op in problems() and problems()[trace.op].answer == "bins":
        bins = sum(place.count for place in trace.answer)
        result += (0,) * (bins - len(result))
        expected += (0,) * (bins - len(expected)) if expected else ()
    return result, expected


def answer_indexing(report: Report) -> Indexing:
    """How the cells of the array that holds the answer are indexed."""
    trace = report.trace
    if len(trace.answer) == 1 and (own := indexing_of(trace, trace.answer[0].buffer)).shape:
        return own
    like_input = len(trace.shape) == 2 and math.prod(trace.shape) == length(report)
    return Indexing(trace.shape if like_input else ())


def tally(report: Report) -> str:
    if wrong := len(report.comparison.wrong):
        return f"{wrong:,} of {length(report):,} {'differs' if wrong == 1 else 'differ'}"
    return counted(length(report), "value")


def elements(report: Report, most: int) -> list[Element]:
    """Up to `most` elements: the wrong ones among their neighbours, or else the first and the last."""
    total, wrong = length(report), report.comparison.wrong
    chosen = [*range(min(total, most) - 1), total - 1]
    if len(wrong) and total > min(most, ALWAYS_WHOLE):
        near = np.unique(wrong[:most, None] + np.arange(-min(_NEIGHBOURS, most // 3), _NEIGHBOURS + 1))
        chosen = near[(near >= 0) & (near < total)][:most].tolist()
    marks, indexing = np.isin(chosen, wrong).tolist(), answer_indexing(report)
    return [
        Element(
            index, _place(report, index, indexing), *spelled(report, index, mark), mark, index > before + 1
        )
        for before, index, mark in zip([-1, *chosen], chosen, marks, strict=False)
    ]


def values_of(result: Result) -> tuple[Number, ...]:
    return () if result is None else result if isinstance(result, tuple) else (result,)


def _place(report: Report, index: int, indexing: Indexing) -> str:
    """A value's index, such as `7` or `[2, 3]`; its whole name, if the answer lies in several arrays."""
    places = report.trace.answer
    if len(places) > 1:
        return cell_name(places, index)
    index = places[0].start + places[0].step * index if places else index
    return indexing.brackets(index) if sum(side > 1 for side in indexing.shape) > 1 else str(index)


def spelled(report: Report, index: int, wrong: bool) -> tuple[str, str]:
    """A value and its reference. A wrong one gets the digits that show it, and a missing one a dash."""
    pair = [values[index : index + 1] for values in _both(report)]
    for digits in (4, 6, 9, 17):
        result, expected = (rounded(value[0], digits) if value else "–" for value in pair)
        if result != expected or not wrong:
            break
    return result, expected


def vector_html(report: Report) -> str:
    shown = elements(report, MOST_IN_TABLE)
    rows = [("th", tally(report), "place"), ("td", "Result", "result")]
    if report.expected is not None:
        rows.append(("td", "Reference", "expected"))
    body = ""
    for cell, name, field in rows:
        gap = tag(cell, "gap", "…")
        cells = [tag("th", "", name)]
        for each in shown:
            if each.after_gap:
                cells.append(gap)
            cells.append(tag(cell, "wrong" if each.wrong else "", getattr(each, field)))
        if shown[-1].position + 1 < length(report):
            cells.append(gap)
        body += element("tr", "", *cells)
    label = escape(f"The result: {tally(report)}")
    return (
        f'<div class="rl-vector" tabindex="0" role="group" aria-label="{label}"><table>{body}</table></div>'
    )


def draw_vector(
    scene: Scene, report: Report, area: Box, gutter: float = GUTTER, centred: bool = False
) -> Box:
    """As many values as fit with their places, in `HEIGHT`. The rows' names go in the `gutter`.

    Returns where the values are.
    """
    room, size = area.width - gutter - _SKIP, SMALLEST_TYPE + 1
    for most in range(int(room // 20), 0, -1):
        shown = elements(report, most)
        texts = (text for each in shown for text in (each.place, each.result, each.expected))
        width = max(20, max(text_width(text, size) for text in texts) + 7)
        if (span := width * len(shown) + _SKIP * sum(each.after_gap for each in shown)) <= room:
            break
    width = min(width + (room - span) / len(shown), max(width, 58))
    skips = np.cumsum([each.after_gap for each in shown]).tolist()
    gutter += centred * (room - width * len(shown) - _SKIP * skips[-1]) / 2
    lefts = tuple(area.x + gutter + place * width + skip * _SKIP for place, skip in enumerate(skips))
    rows = [("result", "stale", "live", [each.result for each in shown])]
    if report.expected is not None:
        rows.append(("reference", "garbage", "live", [each.expected for each in shown]))
    for line, (name, wrong, right, numbers) in enumerate(rows):
        patch = Patch(range(len(shown)), lefts, (width,) * len(shown), area.y + 12 + 15 * line, 15)
        scene.paint(patch, [wrong if each.wrong else right for each in shown], numbers, size)
        scene.write(Label(area.x + gutter - 9, patch.bounds.middle, name, size, "text", "end", "bold"))
    gaps = [left for left, each in zip(lefts, shown, strict=True) if each.after_gap]
    if shown[-1].position + 1 < length(report):
        gaps.append(lefts[-1] + width + _SKIP)
    colour = "fault" if len(report.comparison.wrong) else "muted"
    heading = first_fitting(gutter - 9, 10, tally(report), "whole run")
    scene.write(
        Label(area.x + gutter - 9, area.y + 5, heading, 10, colour, "end"),
        *(Label(x + width / 2, area.y + 5, e.place, 10, "muted") for x, e in zip(lefts, shown, strict=True)),
        *(Label(x - _SKIP / 2, area.y + 20, "…", 10, "muted") for x in gaps),
    )
    return Box(lefts[0], area.y, lefts[-1] + width - lefts[0], HEIGHT)

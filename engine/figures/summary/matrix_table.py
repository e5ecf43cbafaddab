"""An answer that is a matrix, as a table of its rows and columns: a corner, or the part that is wrong."""

import math

import numpy as np

from ...analysis.report import Report
from ...core.markup import element, tag
from .vector import answer_indexing, length, spelled, tally

_MOST_ROWS = 4
_MOST_COLUMNS = 16


def is_matrix(report: Report) -> bool:
    """Whether the answer is a run of cells of a 2-D or 3-D array that is longer than a row."""
    shape, places = answer_indexing(report).shape, report.trace.answer
    if (
        len(shape) not in (2, 3)
        or min(shape[-2:]) < 2
        or len(places) > 1
        or any(each.step != 1 for each in places)
    ):
        return False
    return shape[-1] < length(report) <= math.prod(shape) - _offset(report)


def _offset(report: Report) -> int:
    """Where the answer begins in its array. A stencil's leaves out the border before it."""
    return sum(place.start for place in report.trace.answer)


def matrix_html(report: Report) -> str:
    """The result, and beside it the reference. Of a 3-D answer, one plane is shown."""
    shape, wrong = answer_indexing(report).shape, np.asarray(report.comparison.wrong, int)
    focus = _offset(report) + (wrong[0] if len(wrong) else 0)
    *plane, row, column = map(int, np.unravel_index(focus, shape))
    titles = ["Result"] if report.expected is None else ["Result", "Reference"]
    rows, columns = (
        _around(row, shape[-2], _MOST_ROWS),
        _around(column, shape[-1], _MOST_COLUMNS // len(titles)),
    )
    start = (plane[0] * shape[-2] * shape[-1] if plane else 0) - _offset(report)
    indices = start + np.array(rows)[:, None] * shape[-1] + np.array(columns)
    marks = np.isin(indices, wrong).tolist()
    size = " × ".join(f"{side:,}" for side in shape)
    about = [
        f"{size} values",
        *([f"of which plane {plane[0]} is shown"] if plane else []),
        *([tally(report)] if len(wrong) else []),
    ]

    def table(side: int, title: str) -> str:
        more = tag("td", "gap", "…") if columns.stop < shape[-1] else ""
        lines = [element("tr", "", tag("th", "", title), *(tag("th", "", str(each)) for each in columns))]
        for number, own, flags in zip(rows, indices.tolist(), marks, strict=True):
            cells = (
                tag("td", "wrong" if flag else "", spelled(report, index, flag)[side] if index >= 0 else "–")
                for index, flag in zip(own, flags, strict=True)
            )
            lines.append(element("tr", "", tag("th", "", f"row {number:,}"), *cells, more))
        whole = element("table", "", *lines)
        return element("div", "rl-vector", whole, tabindex="0", role="group", aria_label=title)

    tables = element("div", "rl-matrix", *(table(side, title) for side, title in enumerate(titles)))
    return tag("span", "rl-why", ", ".join(about)) + tables


def _around(focus: int, count: int, most: int) -> range:
    first = 0 if focus < most else min(focus - 1, count - most)
    return range(first, min(first + most, count))

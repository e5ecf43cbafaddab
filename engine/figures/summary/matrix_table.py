"""An answer that is a matrix, as a table of its rows and columns: a corner, or the part that is wrong."""

import math

import numpy as np

from ...analysis.report import Report
from ...core.markup import element, tag
from .vector import answer_indexing, length, spelled, tally

_MOST_ROWS = 4
_MOST_COLUMNS = 16


def is_matrix(report: Report) -> bool:
    shape = answer_indexing(report).shape
    return len(shape) in (2, 3) and min(shape[-2:]) > 1 and math.prod(shape) == length(report)


def matrix_html(report: Report) -> str:
    """The result, and beside it the reference. Of a 3-D answer, one plane is shown."""
    shape, wrong = answer_indexing(report).shape, np.asarray(report.comparison.wrong, int)
    *plane, row, column = map(int, np.unravel_index(wrong[0] if len(wrong) else _first_value(report), shape))
    titles = ["Result"] if report.expected is None else ["Result", "Reference"]
    rows, columns = (
        _around(row, shape[-2], _MOST_ROWS),
        _around(column, shape[-1], _MOST_COLUMNS // len(titles)),
    )
    start = plane[0] * shape[-2] * shape[-1] if plane else 0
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
                tag("td", "wrong" if flag else "", spelled(report, index, flag)[side])
                for index, flag in zip(own, flags, strict=True)
            )
            lines.append(element("tr", "", tag("th", "", f"row {number:,}"), *cells, more))
        whole = element("table", "", *lines)
        return element("div", "rl-vector", whole, tabindex="0", role="group", aria_label=title)

    tables = element("div", "rl-matrix", *(table(side, title) for side, title in enumerate(titles)))
    return tag("span", "rl-why", ", ".join(about)) + tables


def _first_value(report: Report) -> int:
    """The first that is not 0, since a stencil leaves its border alone."""
    values = report.result if isinstance(report.result, tuple) else ()
    return next((index for index, value in enumerate(values) if value), 0)


def _around(focus: int, count: int, most: int) -> range:
    first = 0 if focus < most else min(focus - 1, count - most)
    return range(first, min(first + most, count))

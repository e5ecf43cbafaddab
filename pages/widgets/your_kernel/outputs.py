"""Every array that a pasted kernel wrote: to read beside the reference, and to download."""

import io
from functools import partial

import numpy as np
import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.text import counted

from ..text import plain

MOST_ROWS = 10_000


def output_arrays(report: Report) -> None:
    outputs = report.outputs
    for tab, (name, values) in zip(st.tabs([plain(name) for name in outputs]), outputs.items(), strict=True):
        with tab:
            about = f"{counted(len(values), 'value')}, as the run left them."
            if len(values) > MOST_ROWS:
                about += f" These are the first {MOST_ROWS:,}; a download has all."
            st.caption(about)
            st.dataframe(
                table(report, name),
                hide_index=True,
                width=560,
                height=min(len(values), 8) * 35 + 38,
                placeholder="",
            )
            with st.container(horizontal=True):
                for suffix, write in (("npy", _npy), ("csv", _csv)):
                    st.download_button(
                        f"Download {plain(name)}.{suffix}",
                        partial(write, values),
                        f"{name}.{suffix}",
                        on_click="ignore",
                        icon=":material/download:",
                    )


def table(report: Report, name: str) -> dict[str, list[object]]:
    """As text, which a table neither rounds nor empties of NaN. A cell of the answer has its reference."""
    values, expected = report.outputs[name][:MOST_ROWS], report.expected
    columns: dict[str, list[object]] = {"Index": [*range(len(values))], "Value": [*map(str, values)]}
    if not isinstance(expected, tuple) or name not in {cells.buffer for cells in report.trace.answer}:
        return columns
    references: list[object] = [""] * len(values)
    marks: list[object] = [""] * len(values)
    wrong, first = set(report.comparison.wrong.tolist()), 0
    for cells in report.trace.answer:
        for position, index in enumerate(cells.indices[:MOST_ROWS].tolist(), first):
            if cells.buffer == name and index < len(values) and position < len(expected):
                references[index] = str(expected[position])
                marks[index] = "✗ wrong" if position in wrong else ""
        first += cells.count
    return columns | {"Reference": references, "Compared": marks}


def _npy(values: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def _csv(values: np.ndarray) -> str:
    return "".join(f"{value!s}\n" for value in values)

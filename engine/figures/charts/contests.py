"""The kernels that were timed on one problem, as bars, with one panel per problem."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ...analysis.timings.contests import Contest
from ...analysis.timings.ladder import LADDER
from ...analysis.timings.placing import YOURS, Placing
from ...analysis.timings.results import LIBRARIES, BenchmarkResults, Measurement
from ...analysis.timings.tables import figure_text, times_text
from ..canvas.palette import PALETTES, Theme, chart_layout
from .speed import bandwidth_line, hover, in_unit
from .titles import titled

_ROW = 24
_INKS = {
    "yours": ("partner", "on-partner"),
    "tuned": ("written", "on-strong"),
    "built-in": ("read", "text"),
    "library": ("faint", "text"),
}


def _kind(measurement: Measurement) -> str:
    name = measurement.name
    kinds = {"yours": name == YOURS, "tuned": name.startswith("tuned-"), "library": name in LIBRARIES}
    return next((kind for kind, fits in kinds.items() if fits), "built-in")


def contests_figure(results: BenchmarkResults, shown: Sequence[Contest], theme: Theme = "light") -> go.Figure:
    figure = _bars(shown, theme, results.copy.gb_per_s if results.copy else 0)
    if results.copy:
        figure.add_vline(results.copy.gb_per_s, **bandwidth_line(results, theme))
    title = f"Beyond the sum: {shown[0].values}"
    return figure.update_layout(titled(title, f"{results.origin.label} · {results.command}", theme))


def placing_figure(placing: Placing, theme: Theme = "light") -> go.Figure:
    contest = placing.contest
    title = f"{contest.title}: {contest.values}"
    return _bars([contest], theme).update_layout(titled(title, placing.origin.label, theme), showlegend=False)


def _bars(shown: Sequence[Contest], theme: Theme, reach: float = 0) -> go.Figure:
    """One row per contender. With several contests, a row above each names it."""
    colours, labels = PALETTES[theme], list[str]()
    rows: dict[str, list[tuple[int, Measurement, str]]] = {kind: [] for kind in _INKS}
    for contest in shown:
        labels += [f"<b>{contest.title}</b>"] if len(shown) > 1 else []
        for m in contest.measurements:
            ratio = None if m.name in LIBRARIES else contest.over_torch(m)
            text = f"  {figure_text(m.gb_per_s)}" + (f" · {times_text(ratio)} PyTorch" if ratio else "")
            rows[_kind(m)].append((len(labels), m, text))
            change = f"{LADDER[m.name][0]} · " if m.name in LADDER else ""
            muted = f"<span style='color:{colours['muted']}'>{change}</span>"
            labels.append(f"<b>{m.name}</b>" if m.name == YOURS else muted + m.name)
    figure = go.Figure(layout=chart_layout(theme))
    for kind, found in rows.items():
        if found:
            places, measurements, texts = zip(*found, strict=True)
            speeds, _ = in_unit(measurements, "GB/s")
            reach = max(reach, *speeds)
            colour, ink = (colours[name] for name in _INKS[kind])
            figure.add_bar(
                name=kind,
                orientation="h",
                y=places,
                x=speeds,
                width=0.75,
                text=texts,
                textposition="auto",
                textangle=0,
                insidetextanchor="start",
                insidetextfont_color=ink,
                cliponaxis=False,
                marker_color=colour,
                **hover(measurements),
            )
    return figure.update_layout(
        height=140 + _ROW * len(labels),
        barmode="overlay",
        uniformtext={"minsize": 12, "mode": "show"},
        xaxis={"title": "GB/s", "range": [0, 1.03 * reach], "tickformat": ","},
        yaxis={
            "range": [len(labels) - 0.5, -0.5],
            "tickvals": list(range(len(labels))),
            "ticktext": labels,
            "ticklabelstandoff": 8,
            "showgrid": False,
            "zeroline": False,
        },
    )

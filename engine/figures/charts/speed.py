"""A benchmark as charts: the ladder at one size, and every contender against n or the block size."""

from collections.abc import Sequence
from typing import Any, Literal

import plotly.graph_objects as go

from ...analysis.timings.ladder import FASTEST, LADDER, Rung, rungs
from ...analysis.timings.results import LIBRARIES, BenchmarkResults, Measurement
from ...analysis.timings.tables import comparable, figure_text, size_text
from ..canvas.palette import PALETTES, Theme, chart_layout
from .titles import titled

Unit = Literal["GB/s", "µs"]
UNITS: dict[str, Unit] = {"Speed": "GB/s", "Time": "µs"}

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross", "pentagon", "star")
DASHES = ("dash", "dot", "dashdot")
BARS_END = 0.76
"""The share of the ladder's width that the bars have; the columns of gains take the rest."""


def in_unit(measurements: Sequence[Measurement], unit: Unit) -> tuple[list[float], dict[str, Any]]:
    """The medians in this unit, and error bars that reach to the quartiles."""

    def convert(m: Measurement, us: float) -> float:
        return us if unit == "µs" else m.nbytes / us / 1e3

    spans = [sorted(convert(m, us) for us in (m.low_us, m.median_us, m.high_us)) for m in measurements]
    above, below = [high - mid for _, mid, high in spans], [mid - low for low, mid, _ in spans]
    return [mid for _, mid, _ in spans], {"array": above, "arrayminus": below, "thickness": 1, "width": 0}


def hover(measurements: Sequence[Measurement]) -> dict[str, Any]:
    texts = [
        f"<b>{m.name}</b><br>n = {m.n:,}{f', block {m.block}' if m.block else ''}<br>"
        f"{figure_text(m.median_us)} µs "
        f"(middle half: {figure_text(m.low_us)} to {figure_text(m.high_us)})<br>"
        f"{figure_text(m.gb_per_s)} GB/s"
        for m in measurements
    ]
    return {"hovertext": texts, "hovertemplate": "%{hovertext}<extra></extra>"}


def _title(results: BenchmarkResults, text: str, theme: Theme) -> dict[str, Any]:
    return titled(text, f"{results.origin.label} · {results.command}", theme)


def bandwidth_line(results: BenchmarkResults, theme: Theme) -> dict[str, Any]:
    """The style of the line that marks the memory's bandwidth."""
    assert results.copy
    return {
        "name": f"memory copy, {results.copy.gb_per_s:,.0f} GB/s",
        "showlegend": True,
        "layer": "below",
        "line": {"color": PALETTES[theme]["good"], "dash": "dash", "width": 1.5},
    }


def ladder_figure(results: BenchmarkResults, n: int, theme: Theme = "light") -> go.Figure:
    colours, climbed = PALETTES[theme], rungs(results, n)
    libraries = [m for m in comparable(results, n) if m.name in LIBRARIES]
    kinds = (
        (
            "faster than the one above",
            "written",
            "on-strong",
            [r.measurement for r in climbed if r.helps is not False],
        ),
        ("no faster", "partner", "on-partner", [r.measurement for r in climbed if r.helps is False]),
        ("library", "faint", "text", libraries),
    )
    figure = go.Figure(layout=chart_layout(theme))
    for name, colour, ink, measurements in kinds:
        if measurements:
            speeds, spread = in_unit(measurements, "GB/s")
            figure.add_bar(
                name=name,
                orientation="h",
                y=[m.name for m in measurements],
                x=speeds,
                error_x=spread | {"color": colours["text"]},
                text=[f"  {figure_text(speed)}  " for speed in speeds],
                textposition="auto",
                textangle=0,
                insidetextanchor="start",
                insidetextfont_color=colours[ink],
                cliponaxis=False,
                marker_color=colours[colour],
                **hover(measurements),
            )
    shown = [*(r.measurement for r in climbed), *libraries]
    fastest = max((m.gb_per_s for m in shown), default=1)
    # At small sizes the copy's line would squeeze the bars into nothing.
    if results.copy and results.copy.gb_per_s < 4 * fastest:
        figure.add_vline(results.copy.gb_per_s, **bandwidth_line(results, theme))
        fastest = max(fastest, results.copy.gb_per_s)
    labels = [
        f"<span style='color:{colours['muted']}'>{LADDER[m.name][0] if m.name in LADDER else ''}</span>"
        f"  <b>{m.name}</b>"
        for m in shown
    ]
    names = [m.name for m in shown]
    title = f"The ladder: {results.dtype} {results.op} of {size_text(n)} values"
    return figure.update_layout(_title(results, title, theme)).update_layout(
        height=130 + 28 * len(shown),
        barmode="overlay",
        bargap=0.25,
        legend={"x": BARS_END},
        annotations=_gain_columns(climbed, theme),
        xaxis={"title": "GB/s", "domain": [0, BARS_END], "range": [0, 1.03 * fastest], "tickformat": ","},
        yaxis={
            "categoryarray": names[::-1],
            "tickvals": names,
            "ticktext": labels,
            "ticklabelstandoff": 8,
            "showgrid": False,
        },
    )


def _gain_columns(climbed: list[Rung], theme: Theme) -> list[dict[str, Any]]:
    colours = PALETTES[theme]
    columns = (
        (0.87, "Speed-up (in all)<br>measured", "text", [(r.step, r.total) for r in climbed]),
        (
            1.0,
            "Speed-up (in all)<br>Harris, 2007",
            "muted",
            [(r.harris_step, r.harris_total) for r in climbed],
        ),
    )
    notes = []
    for x, heading, colour, gains in columns:
        place = {"x": x, "xref": "paper", "xanchor": "right", "showarrow": False, "align": "right"}
        place["font"] = {"color": colours[colour]}
        notes.append(place | {"y": 1, "yref": "paper", "yanchor": "bottom", "text": heading})
        notes += [
            place | {"y": rung.measurement.name, "text": f"<b>{step:.2f}×</b> ({total:.1f}×)"}
            for rung, (step, total) in zip(climbed, gains, strict=True)
            if step and total
        ]
    return notes


def _power(n: int) -> str:
    """Plotly's own superscripts are easier to read in small type than Unicode's."""
    return f"{n:,}" if n & (n - 1) else f"2<sup>{n.bit_length() - 1}</sup>"


def _style(name: str, theme: Theme) -> dict[str, Any]:
    """A contender looks the same in every chart, and differs from the others in more than colour."""
    colours = PALETTES[theme]
    if name in LIBRARIES:
        place = LIBRARIES.index(name)
        line = {"color": colours["muted"], "dash": DASHES[place], "width": 1.5}
        return {"line": line, "marker": {"symbol": f"{SYMBOLS[place]}-open", "size": 8}}
    if name not in LADDER:
        return {"line": {"color": colours["faint"]}, "marker": {"size": 6}, "visible": "legendonly"}
    place = list(LADDER).index(name)
    line = {"color": colours["text"], "width": 3} if name == FASTEST else {"color": colours[f"series{place}"]}
    return {"line": line, "marker": {"symbol": SYMBOLS[place], "size": 8}}


def _sweep(
    results: BenchmarkResults,
    measurements: Sequence[Measurement],
    by: str,
    title: str,
    unit: Unit,
    theme: Theme,
) -> go.Figure:
    figure = go.Figure(layout=chart_layout(theme))
    for name in dict.fromkeys(m.name for m in measurements):
        own = [m for m in measurements if m.name == name]
        values, spread = in_unit(own, unit)
        x = [getattr(m, by) for m in own]
        figure.add_scatter(name=name, x=x, y=values, error_y=spread, **_style(name, theme), **hover(own))
    if unit == "GB/s" and results.copy:
        figure.add_hline(results.copy.gb_per_s, **bandwidth_line(results, theme))
    places = sorted({getattr(m, by) for m in measurements})
    scale = {"type": "log", "dtick": "D2"} if unit == "µs" else {"rangemode": "tozero"}
    return figure.update_layout(_title(results, title, theme)).update_layout(
        height=440,
        legend={"orientation": "v", "x": 1.01, "xanchor": "left", "y": 1, "yanchor": "top"},
        xaxis={
            "title": "values (n)" if by == "n" else "threads per block",
            "type": "log",
            "tickvals": places,
            "ticktext": [_power(place) if by == "n" else str(place) for place in places],
        },
        yaxis={"title": {"text": unit, "standoff": 12}, "tickformat": ",", **scale},
    )


def size_figure(results: BenchmarkResults, unit: Unit = "GB/s", theme: Theme = "light") -> go.Figure:
    measurements = [m for n in results.sizes for m in comparable(results, n)]
    title = f"By array size: {results.dtype} {results.op}"
    return _sweep(results, measurements, "n", title, unit, theme)


def block_figure(results: BenchmarkResults, unit: Unit = "GB/s", theme: Theme = "light") -> go.Figure:
    size = "".join(f" of {size_text(m.n)} values" for m in results.by_block[:1])
    title = f"By block size: {results.dtype} {results.op}{size}"
    return _sweep(results, results.by_block, "block", title, unit, theme)

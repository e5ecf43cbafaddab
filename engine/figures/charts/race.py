"""A race as two threads on one cell over time: who read what, who wrote what, and which write was lost."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ...analysis.findings.finding import Finding
from ...analysis.report import Report
from ...core.trace.hazards import Touch
from ..canvas.drawing import escape
from ..canvas.numbers import rounded
from ..canvas.palette import PALETTES, Theme, chart_layout
from .titles import subject, titled

MOST_TOUCHES = 6
INKS = {  # fill, text
    "read": ("read", "text"),
    "write": ("written", "on-strong"),
    "atomic": ("barrier", "on-strong"),
    "lost": ("fault", "on-strong"),
}
VERBS = {"read": "reads", "write": "writes", "atomic": "updates it to"}


def first_race(report: Report) -> Finding | None:
    """One with a lost update, if there is one: it shows the most."""
    races = [finding for finding in report.findings if finding.timeline]
    return min(races, key=lambda f: not any(touch.lost for touch in f.timeline), default=None)


def window(timeline: Sequence[Touch]) -> list[int]:
    """The touches that fit, in order: those that make the fault, then the nearest to them."""
    faulty = [index for index, touch in enumerate(timeline) if touch.lost or touch.racing] or [0]
    nearest = sorted(range(len(timeline)), key=lambda index: min(abs(index - each) for each in faulty))
    return sorted(nearest[:MOST_TOUCHES])


def race_figure(report: Report, finding: Finding, theme: Theme = "light") -> go.Figure:
    colours, kept = PALETTES[theme], window(finding.timeline)
    touches = [finding.timeline[index] for index in kept]
    threads = list(dict.fromkeys(map(_who, (*touches, *finding.timeline))))[:2]
    lanes = dict(zip(threads, (1, -1), strict=False))
    figure = go.Figure(layout=chart_layout(theme))
    # Plotly draws no axes, and no shapes on them, until there is a trace.
    figure.add_scatter(x=[None], y=[None], hoverinfo="skip")
    figure.add_hrect(y0=-0.2, y1=0.2, fillcolor=colours["live"], line_width=0, layer="below")
    for lane in lanes.values():
        figure.add_hline(y=lane, line={"color": colours["faint"], "width": 1, "dash": "dot"}, layer="below")
    for time, touch in enumerate(touches):
        if time and kept[time] > kept[time - 1] + 1:
            figure.add_annotation(x=time - 0.5, y=0, text="…", showarrow=False)
        if _who(touch) in lanes:
            _draw_touch(figure, touch, time, lanes[_who(touch)], colours)

    one_block = len({block for block, _ in lanes}) == 1
    names = [f"thread {thread}" + ("" if one_block else f"<br>of block {block}") for block, thread in lanes]
    key = ["time →", "outlined: either can come first"]
    if any(touch.lost for touch in touches):
        key.append("✗ lost: overwritten before any thread read it")
    still = {"showgrid": False, "showline": False, "fixedrange": True, "ticks": "", "ticklabelstandoff": 8}
    return figure.update_layout(
        titled(
            "Two threads, one cell", "CPU model, in the order that it ran them", theme, subject(report.trace)
        ),
        height=300,
        xaxis={
            "title": {"text": "   ·   ".join(key), "font": {"size": 12}},
            "range": [-0.6, len(touches) - 0.4],
            "showticklabels": False,
            **still,
        },
        yaxis={
            "range": [-1.45, 1.45],
            "tickvals": [0, *lanes.values()],
            "ticktext": [f"<b>{escape(_cell(report, finding))}</b>", *names],
            **still,
        },
    ).update_layout(margin={"t": 84, "b": 28}, showlegend=False)


def _draw_touch(figure: go.Figure, touch: Touch, time: int, lane: int, colours: dict[str, str]) -> None:
    fill, ink = INKS["lost" if touch.lost else touch.action]
    value = rounded(touch.value, 4)
    near_cell, near_thread = 0.2 * lane, 0.66 * lane
    tail, head = (near_cell, near_thread) if touch.action == "read" else (near_thread, near_cell)
    arrow = {"arrowhead": 2, "arrowwidth": 2, "arrowcolor": colours["fault" if touch.lost else "muted"]}
    figure.add_annotation(x=time, y=head, ax=time, ay=tail, axref="x", ayref="y", text="", **arrow)
    figure.add_annotation(
        x=time,
        y=lane,
        text=f"<b>{VERBS[touch.action]} {value}</b><br>{'✗ lost · ' if touch.lost else ''}line {touch.line}",
        showarrow=False,
        bgcolor=colours[fill],
        borderpad=4,
        bordercolor=colours["text" if touch.racing else fill],
        borderwidth=2,
        font={"color": colours[ink], "size": 12},
    )
    held = f"<b>{value}</b>" if touch.action != "read" else value
    figure.add_annotation(x=time, y=0, text=held, showarrow=False, font={"size": 14})


def _who(touch: Touch) -> tuple[int, int]:
    return touch.block, touch.thread


def _cell(report: Report, finding: Finding) -> str:
    if finding.slot is None:
        return "the cell"
    return report.story.strip_of(finding.slot).cell_name(finding.slot)

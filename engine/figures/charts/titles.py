"""The head of a small chart: its title, where its values came from, and its legend."""

import math
from typing import Any

from ...core.trace.data import Trace
from ..canvas.drawing import escape, shortened
from ..canvas.palette import PALETTES, Theme


def subject(trace: Trace) -> str:
    """Which kernel and settings, a line each: an exported chart has no page around it to say so."""
    data = f", {trace.settings['data']}" if "data" in trace.settings else ""
    threads = math.prod(trace.passes[0].block)
    sizes = f"{trace.n:,} {trace.dtype} values, {threads} threads per block"
    return f"{shortened(trace.title, 340, 12)}\n{sizes}{data}"


def titled(title: str, origin: str, theme: Theme, about: str = "") -> dict[str, Any]:
    lines = "<br>".join(escape(line) for line in (*about.split("\n"), origin) if line)
    subtitle = {"text": lines, "font": {"size": 12, "color": PALETTES[theme]["muted"]}}
    place = {"x": 0, "xref": "container", "y": 1, "yanchor": "top", "pad": {"t": 14, "l": 8}}
    return {
        "title": {"text": f"<b>{escape(title)}</b>", "subtitle": subtitle, "font": {"size": 16}, **place},
        "margin": {"l": 56, "r": 12, "t": 110 if about else 84, "b": 48},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    }

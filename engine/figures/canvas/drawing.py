"""A picture as paths and labels in pixels, with y downwards, and the Plotly shapes and layout that draw it.

Colours are names from the palette, so one drawing serves both themes.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from .palette import PALETTES, Theme


class Ink(NamedTuple):
    fill: str | None = None
    line: str | None = None
    width: float = 0
    dash: str = "solid"
    opacity: float = 1


INKS = {  # in the order in which they are painted
    "panel": Ink("surface"),
    "lit": Ink("lit"),
    "funnel": Ink("read", opacity=0.45),
    "rule": Ink(line="border", width=1),
    "future-arrow": Ink(line="border", width=1, opacity=0.7),
    "past-arrow": Ink(line="faint", width=0.8),
    "barrier": Ink(line="barrier", width=1.5, dash="6px,3px"),
    "warp-barrier": Ink(line="barrier", width=1.5, dash="1.5px,3px"),
    "past-barrier": Ink(line="barrier", width=1, dash="6px,3px", opacity=0.4),
    "past-warp-barrier": Ink(line="barrier", width=1.2, dash="1.5px,3px", opacity=0.5),
    "read-arrow": Ink(line="written", width=1.3, opacity=0.85),
    "partner-arrow": Ink(line="partner-line", width=1.3, opacity=0.9),
    "picks-arrow": Ink(line="partner-line", width=1, opacity=0.9),
    "lost-arrow": Ink(line="fault", width=0.8, dash="1.5px,3px", opacity=0.6),
    "undrawn-arrow": Ink(line="muted", width=1.3, dash="1.5px,2px"),
    "stale-arrow": Ink(line="fault", width=1.6),
    "blank": Ink("spent", opacity=0.55),
    "fine-read-arrow": Ink(line="written", width=0.9, opacity=0.8),
    "fine-partner-arrow": Ink(line="partner-line", width=0.7, opacity=0.7),
    "fine-stale-arrow": Ink(line="fault", width=0.9, opacity=0.8),
    "future": Ink("background", "border", 1),
    "unwritten": Ink("background", "faint", 1, "2px,2px"),
    "unread": Ink("background"),
    "spent": Ink("spent"),
    "live": Ink("live"),
    "needed": Ink("needed"),
    "was-needed": Ink("needed", opacity=0.4),
    "padding": Ink("background", "faint", 0.8),
    "read": Ink("read"),
    "partner": Ink("partner"),
    "picks": Ink("partner"),
    "written": Ink("written"),
    "stale": Ink("stale"),
    "lost": Ink("fault-tint", "fault", 0.6),
    "garbage": Ink("fault-tint"),
    "outside": Ink("fault-tint", "fault", 1, "2px,2px"),
    "working": Ink("good"),
    "queued": Ink("good"),
    "phase": Ink("phase"),
    "stalled": Ink("partner"),
    "even-warp": Ink("written"),
    "odd-warp": Ink("read"),
    "served": Ink("read"),
    "conflict": Ink("fault"),
    "used": Ink("written"),
    "wasted": Ink("partner"),
    "shade1": Ink("shade", opacity=0.1),
    "shade2": Ink("shade", opacity=0.23),
    "shade3": Ink("shade", opacity=0.38),
    "head": Ink("written"),
    "seam": Ink(line="background", width=1),
    "slash": Ink(line="faint", width=0.8),
    "idle": Ink(line="on-spent", width=0.8),
    "magnified": Ink(line="text", width=1.2),
    "finding": Ink(line="fault", width=2.5),
}

SHADES = ("", "shade1", "shade2", "shade3")
"""Laid over cells that have no room for their numbers, from the smallest values to the largest."""
NARROW = 420
"""A picture of less than this is laid out for a phone."""

Anchor = Literal["start", "middle", "end"]
POSITIONS = {"start": "middle right", "middle": "middle center", "end": "middle left"}


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def middle(self) -> float:
        return self.y + self.height / 2

    def grown(self, by: float) -> "Box":
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)


class Label(NamedTuple):
    """One line of plain text; `y` is its middle."""

    x: float
    y: float
    text: str
    size: float = 12
    colour: str = "text"
    anchor: Anchor = "middle"
    face: Literal["plain", "bold", "mono"] = "plain"

    @property
    def plotted_y(self) -> float:
        """Plotly centres text on its small letters, which leaves digits too high."""
        return round(self.y + self.size / 10, 1)

    @property
    def box(self) -> Box:
        width = text_width(self.text, self.size, self.face)
        left = self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return Box(left, self.y - self.size / 2, width, self.size)


class Piece(NamedTuple):
    """Part of a drawing. Steps have most of their pieces in common, and the player is sent each once."""

    paths: tuple[tuple[str, str], ...] = ()
    """An ink, and SVG path data."""
    labels: tuple[Label, ...] = ()


@dataclass
class Drawing:
    pieces: list[Piece] = field(default_factory=list)

    def path(self, ink: str, data: str) -> None:
        if data:
            self.pieces.append(Piece(paths=((ink, data),)))

    def write(self, *labels: Label) -> None:
        self.pieces.append(Piece(labels=tuple([label for label in labels if label.text])))

    @property
    def labels(self) -> list[Label]:
        return [label for piece in self.pieces for label in piece.labels]

    @property
    def inks(self) -> set[str]:
        return {ink for piece in self.pieces for ink, _ in piece.paths}


def shape(ink: str, theme: Theme) -> dict[str, Any]:
    """A Plotly shape in this ink, lacking only its path."""
    style, colours, clear = INKS[ink], PALETTES[theme], "rgba(0,0,0,0)"
    return {
        "type": "path",
        "name": ink,
        "layer": "below",
        "opacity": style.opacity,
        "fillrule": "nonzero",
        "fillcolor": colours.get(style.fill or "", clear),
        "line": {
            "color": colours.get(style.line or "", clear),
            "width": style.width,
            "dash": style.dash,
        },
    }


def canvas(area: Box, theme: Theme) -> dict[str, Any]:
    """A Plotly layout whose axes are the drawing's pixels."""
    hidden = {"visible": False, "fixedrange": True}
    return {
        "width": round(area.width),
        "height": round(area.height),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "showlegend": False,
        "paper_bgcolor": PALETTES[theme]["background"],
        "plot_bgcolor": PALETTES[theme]["background"],
        "xaxis": {**hidden, "range": [area.x, area.right]},
        "yaxis": {**hidden, "range": [area.bottom, area.y]},
    }


def escape(text: str) -> str:
    """Plotly reads tags and entities in any text, and TeX between dollar signs."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "&#36;")


@lru_cache(maxsize=4096)
def rectangle(box: Box, radius: float = 0) -> str:
    left, top, right, bottom = (round(v, 1) for v in (box.x, box.y, box.right, box.bottom))
    if not radius:
        return f"M{left:g},{top:g}H{right:g}V{bottom:g}H{left:g}Z"
    return (
        f"M{left + radius:g},{top:g}H{right - radius:g}Q{right:g},{top:g} {right:g},{top + radius:g}"
        f"V{bottom - radius:g}Q{right:g},{bottom:g} {right - radius:g},{bottom:g}"
        f"H{left + radius:g}Q{left:g},{bottom:g} {left:g},{bottom - radius:g}"
        f"V{top + radius:g}Q{left:g},{top:g} {left + radius:g},{top:g}Z"
    )


def line(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"M{x0:.1f},{y0:.1f}L{x1:.1f},{y1:.1f}"


def curve(x0: float, y0: float, x1: float, y1: float) -> str:
    """Leaves and arrives vertically, so that both ends point at their cells."""
    bend = (y1 - y0) * 0.3
    return f"M{x0:.1f},{y0:.1f}C{x0:.1f},{y0 + bend:.1f} {x1:.1f},{y1 - bend:.1f} {x1:.1f},{y1:.1f}"


def arrowhead(x: float, y: float, size: float) -> str:
    return f"M{x:.1f},{y:.1f}L{x - size * 0.7:.1f},{y - size:.1f}H{x + size * 0.7:.1f}Z"


_WIDTHS = {
    character: width
    for characters, width in {
        "ijl'|": 0.23,
        " .,:;![]/\\ftI": 0.28,
        'r()-·"{}': 0.35,
        "cksvxyzJ": 0.5,
        "0123456789abdeghnopquL_?#$–": 0.557,
        "+=<>×~^*": 0.59,
        "ABEFKPSTVXYZ&": 0.67,
        "CDGHNOQRUw∞": 0.78,
        "mM%": 0.89,
    }.items()
    for character in characters
}


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, face: str = "plain") -> float:
    """An upper estimate, from Arial's metrics. A character that is not listed counts as a full em."""
    if face == "mono":
        return size * sum(0.605 if ord(character) < 0x2E80 else 1.05 for character in text)
    return size * sum(_WIDTHS.get(character, 1.02) for character in text) * (1.1 if face == "bold" else 1)


def shortened(text: str, width: float, size: float, face: str = "plain") -> str:
    """`text`, cut with an ellipsis if it is wider than `width`."""
    if text_width(text, size, face) <= width:
        return text
    text = text[: int(width / size / 0.23)]
    while text and text_width(text + "…", size, face) > width:
        text = text[:-1]
    return text + "…" if text else ""


def first_fitting(width: float, size: float, *texts: str, face: str = "plain") -> str:
    """The first of several wordings that fits; failing that, the last one cut short."""
    fits = (text for text in texts if text_width(text, size, face) <= width)
    return next(fits, None) or shortened(texts[-1], width, size, face)


def wrapped(text: str, width: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, width, size))
    return lines

"""The parts that a page's layout is made of."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from ...analysis.timings.tables import Table

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from ...analysis.report import Report
    from ...figures.block.cells import Overlay
    from ...figures.payload import Start

Settings = Mapping[str, str | int]
"""Settings under the names that they have in a page's address."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Prose:
    """Our own words. An empty one shows nothing, but keeps the parts after it in their places."""

    markdown: str
    tone: Literal["plain", "quiet", "aside"] = "plain"


@dataclass(frozen=True)
class Text:
    """Words that are shown exactly as they are, because they may come from a user's kernel or file."""

    text: str
    tone: Literal["plain", "quiet", "quote", "error"] = "plain"
    lead: str = ""
    """Bold words that come before the text."""


@dataclass(frozen=True)
class Panel:
    """HTML from `figures.summary`, such as a result, a list of findings or a listing."""

    markup: str


@dataclass(frozen=True)
class Player:
    """One run, or two that step together."""

    reports: tuple[Report, ...]
    title: str
    about: str
    """With the title, this explains the picture where it is embedded in another page."""
    run_titles: tuple[str, str] | None = None
    start: Start = 0
    overlay: Overlay = "values"
    result: str = ""
    """HTML that belongs above the picture."""


@dataclass(frozen=True)
class Overview:
    """Every block of every pass. Choosing one changes the settings `show_pass` and `show_block`."""

    report: Report
    title: str
    about: str


@dataclass(frozen=True)
class Chart:
    name: str
    """Its name in a link."""
    title: str
    draw: partial[go.Figure]
    """A chart's function with every argument but the theme."""
    on_phone: str = ""
    """HTML that takes its place on a screen that is too narrow for it."""


@dataclass(frozen=True)
class Headlines:
    figures: Mapping[str, str]
    """A few large figures, by label."""


@dataclass(frozen=True)
class PageLink:
    label: str
    settings: Settings
    """The settings that following it changes."""
    note: str = ""
    """A second line, under the label."""
    answer: tuple[str, bool] | None = None
    """The answer of the run that it leads to, and whether that is correct."""
    guess: int | None = None
    """The number of the prediction that following it makes."""
    current: bool = False


@dataclass(frozen=True)
class Links:
    name: str
    links: Sequence[PageLink]
    style: Literal["rows", "buttons", "quiet"] = "buttons"
    target: str = ""
    """The name of the picture to scroll to afterwards. Without one, the page is shown from its top."""


@dataclass(frozen=True)
class Columns:
    columns: Sequence[Sequence[Part]]
    widths: tuple[int, ...] = ()
    """Their widths, in proportion to each other. They are equal unless this is given."""
    boxed: bool = False


@dataclass(frozen=True)
class Folded:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Tabs:
    """The first tab is on show, and the others appear when they are asked for."""

    tabs: Mapping[str, Sequence[Part]]


@dataclass(frozen=True)
class Slot:
    """A place that the app and the site each fill for themselves: with controls, or with a slow result."""

    name: str


Content = Heading | Prose | Text | Panel | Player | Overview | Chart | Headlines | Table | Links
Part = Content | Columns | Folded | Tabs | Slot

"""The site's HTML. Parameters that are called `markup` are taken as they are, and all others are escaped."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

from markdown_it import MarkdownIt

from ...analysis.timings.tables import Table
from ...core.markup import element, tag
from ...export.offline import chart_html
from ...figures.canvas.palette import Theme
from ..layouts.parts import Settings

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MARKDOWN = MarkdownIt("commonmark", {"html": False})


class SelectOption(NamedTuple):
    label: str
    settings: Settings
    """Where it leads. The page shows the view nearest to them."""
    chosen: bool
    group: str = ""


def prose(markdown: str, classes: str = "") -> str:
    return element("div", f"site-prose {classes}", _MARKDOWN.render(markdown))


def note(text: str) -> str:
    return tag("p", "rl-note", text) if text else ""


def heading(text: str) -> str:
    return tag("h2", "", text)


def columns(*markup: str) -> str:
    return element("div", "site-columns", *(element("div", "", each) for each in markup))


def folded(title: str, *markup: str) -> str:
    return element("details", "", tag("summary", "", title), *markup)


def address(settings: Settings) -> str:
    return f"?{urlencode(settings)}"


def link(classes: str, settings: Settings, *markup: str, place: str = "", **attributes: object) -> str:
    """A link to another view of this page: its top, or the picture whose name is `place`."""
    return element(
        "a", classes, *markup, href=address(settings) + (f"#{place}" if place else ""), **attributes
    )


def menu(label: str, setting: str, choices: Iterable[SelectOption]) -> str:
    groups: dict[str, list[str]] = {}
    for each in choices:
        option = element("option", "", escape(each.label), value=address(each.settings), selected=each.chosen)
        groups.setdefault(each.group, []).append(option)
    markup = (
        element("optgroup", "", *options, label=group) if group else "".join(options)
        for group, options in groups.items()
    )
    fixed = sum(map(len, groups.values())) == 1
    select = element("select", "", *markup, name=setting, aria_label=label, disabled=fixed)
    return element("label", "", tag("span", "", label), select)


def setting_menu(label: str, setting: str, titles: Mapping[Any, str], now: Settings) -> str:
    """A menu for one setting, which leaves the others as they are `now`."""
    choices = (
        SelectOption(title, {**now, setting: value}, value == now[setting]) for value, title in titles.items()
    )
    return menu(label, setting, choices)


def controls(*markup: str) -> str:
    return element("div", "site-controls", *markup)


def titled(title: str) -> str:
    """Names a view in the browser's tab and history, and for a screen reader."""
    return tag("h1", "site-unseen", title)


def share_button() -> str:
    return element("button", "site-share", "Link or embed", type="button")


def picture(name: str, title: str, about: str, *markup: str) -> str:
    """What can be linked to and embedded. With `title` and `about`, it makes sense away from its page."""
    caption = element("figcaption", "", tag("span", "", about), share_button())
    return element("figure", "", tag("b", "site-embed-title", title), *markup, caption, id=name)


def chart(name: str, title: str, draw: Callable[[Theme], go.Figure], on_phone: str = "") -> str:
    """It needs no caption, since a chart says where its values came from."""
    light = draw("light")
    room = element("div", "site-chart", chart_html(light, draw("dark")), style=f"--h:{light.layout.height}px")
    return picture(name, title, "", room, on_phone)


def table(content: Table) -> str:
    def row(cells: Iterable[str], name: str) -> str:
        each = (tag(name, "name" if index < content.names else "", cell) for index, cell in enumerate(cells))
        return element("tr", "", *each)

    body = element("tbody", "", *(row(cells, "td") for cells in content.rows))
    return element("div", "site-table", element("table", "", row(content.header, "th"), body))


def further(what: str, command: str) -> str:
    """Says what only the app can do, and leads to how to get it."""
    words = prose(f"**Go further.** {what} [Get the app](index.html#app).")
    return element("aside", "site-further", words, tag("code", "", command))

"""Draws a page's layout (teaching/layouts) as HTML."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...analysis.timings.tables import Table
from ...core.markup import element, tag, text_html
from ...core.trace.data import Shown
from ...export.offline import embed_html, player_html
from ...figures.payload import Choice, overview_payload
from ..layouts import parts
from ..layouts.parts import PageLink, Part, Settings
from . import markup
from .pairing import Pairing

_PROSE_CLASSES = {"plain": "", "quiet": "site-quiet", "aside": "site-aside"}
_TEXT_CLASSES = {"plain": "", "quiet": "rl-note", "quote": "", "error": "site-error"}
_LINK_CLASSES = {"rows": "site-row", "buttons": "site-button", "quiet": ""}


@dataclass(frozen=True)
class HtmlRenderer:
    now: Settings = field(default_factory=dict)
    """The view's own settings, which a link keeps unless it changes them or opens another lesson."""
    slots: Mapping[str, str] = field(default_factory=dict)
    """The HTML for each slot. One that is not given stays empty."""
    pairing: Pairing | None = None
    """The runs of paired players, if they are stored in files of their own."""
    blocks: Collection[Shown] | None = ()
    """The blocks of an overview that can be chosen. None stands for all."""
    only: Choice | None = None
    phone: bool = True
    """These two are as for `player_payload`. A view made in the browser has only the pictures on show."""
    charts: list[tuple[parts.Chart, str]] = field(default_factory=list)
    """Each chart that has been drawn, with its HTML. Views that share this draw a chart only once."""

    def html(self, layout: Iterable[Part]) -> str:
        return "".join(map(self._part, layout))

    def _part(self, part: Part) -> str:
        match part:
            case parts.Heading(text):
                return markup.heading(text)
            case parts.Prose(markdown, tone):
                return markup.prose(markdown, _PROSE_CLASSES[tone]) if markdown else ""
            case parts.Text():
                return _text(part)
            case parts.Panel():
                return part.markup
            case parts.Player():
                return markup.picture("player", part.title, part.about, part.result, self._player(part))
            case parts.Overview():
                return markup.picture("overview", part.title, part.about, self._overview(part))
            case parts.Chart():
                return self._chart(part)
            case parts.Headlines(figures):
                each = (element("div", "", tag("dt", "", k), tag("dd", "", v)) for k, v in figures.items())
                return element("dl", "site-figures", *each)
            case Table():
                return markup.table(part)
            case parts.Links():
                links = (self._link(link, part) for link in part.links)
                return element(
                    "nav", f"site-{'rows' if part.style == 'rows' else 'buttons'}", *links, id=part.name
                )
            case parts.Columns(columns, _, boxed):
                drawn = map(self.html, columns)
                return markup.columns(
                    *(element("section", "site-box", each) if boxed else each for each in drawn)
                )
            case parts.Folded(title, inner):
                return markup.folded(title, self.html(inner))
            case parts.Tabs(tabs):
                first, *others = tabs
                return self.html([*tabs[first], *(parts.Folded(title, tabs[title]) for title in others)])
            case parts.Slot(name):
                return self.slots.get(name, "")

    def _player(self, part: parts.Player) -> str:
        if self.pairing:
            return _run_switch(part) + self.pairing.player_html(part.reports, part.start, part.overlay)
        options: dict[str, Any] = {"titles": part.run_titles, "start": part.start, "overlay": part.overlay}
        options |= {"only": self.only, "phone": self.phone}
        return _run_switch(part) + player_html(part.reports, name="player", url_key="step", **options)

    def _overview(self, part: parts.Overview) -> str:
        payload = overview_payload(part.report, phone=self.phone)
        if self.blocks is None:
            return embed_html("overview", {"payload": payload, "choosable": True})
        for layout in filter(None, (payload, payload["phone"])):
            layout["blocks"] = [
                at for at in layout["blocks"] if Shown(at["launch"], at["block"]) in self.blocks
            ]
        return embed_html("overview", {"payload": payload, "choosable": bool(self.blocks)})

    def _chart(self, part: parts.Chart) -> str:
        for drawn, html in self.charts:
            if (drawn.name, drawn.title, drawn.draw.args) == (part.name, part.title, part.draw.args):
                return html
        self.charts.append((part, markup.chart(part.name, part.title, part.draw, part.on_phone)))
        return self.charts[-1][1]

    def _link(self, link: PageLink, group: parts.Links) -> str:
        label = text_html(link.label)
        if link.note:
            label = tag("b", "", link.label) + tag("span", "", link.note)
        elif link.answer:
            answer, correct = link.answer
            mark = tag("span", "right", " ✓") if correct else tag("span", "missed", " ✗")
            label += ": " + tag("b", "", answer) + mark
        return markup.link(
            _LINK_CLASSES[group.style] + (" onward" if link.note else ""),
            link.settings if "lesson" in link.settings else {**self.now, **link.settings},
            label,
            place=group.target,
            data_guess=link.guess is not None and str(link.guess),
            aria_current=link.current and "true",
        )


def _run_switch(player: parts.Player) -> str:
    """Chooses the run on show in a frame that is too narrow for two. Elsewhere it is hidden."""
    choices = (
        element(
            "label", "", element("input", "", type="radio", name="run", checked=not place), text_html(title)
        )
        for place, title in enumerate(player.run_titles or ())
    )
    return element("div", "site-run-switch", *choices) if player.run_titles else ""


def _text(part: parts.Text) -> str:
    if not (part.text or part.lead):
        return ""
    lead = tag("b", "", f"{part.lead} ") if part.lead else ""
    name = "blockquote" if part.tone == "quote" else "p"
    return element(name, _TEXT_CLASSES[part.tone], lead, text_html(part.text))

"""Draws a page's layout (engine/teaching/layouts) with Streamlit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.analysis.timings.tables import Table
from reduction_lab.engine.teaching.layouts import parts
from reduction_lab.engine.teaching.layouts.parts import PageLink, Part

from .frame.theme import current_theme
from .pictures.overview import overview
from .pictures.player import paired_player, player
from .pictures.small_chart import small_chart
from .text import plain


@dataclass
class Renderer:
    follow: Callable[[PageLink], None] | None = None
    """Changes the page's settings to those of a link. Without it, no block of an overview can be chosen."""
    exportable_charts: bool = True
    """Whether each chart has an Export button of its own."""
    slots: dict[str, DeltaGenerator] = field(default_factory=dict)
    """A container for each slot that has been drawn, for the page to fill. "headlines" is beside those."""
    charts: dict[str, go.Figure] = field(default_factory=dict)
    """Each chart that has been drawn, by title."""

    def draw(self, layout: Iterable[Part]) -> None:
        for part in layout:
            self._draw_part(part)

    def _draw_part(self, part: Part) -> None:
        match part:
            case parts.Heading(text):
                st.subheader(text, anchor=False)
            case parts.Prose(markdown, tone):
                _words(markdown, tone)
            case parts.Text(text, tone, lead):
                _words(f"**{plain(lead)}** {plain(text)}" if lead else plain(text), tone)
            case parts.Panel(markup):
                st.html(markup) if markup else st.empty()
            case parts.Player():
                _player(part)
            case parts.Overview(report):
                shown = overview(report, key="overview", choosable=self.follow is not None)
                if shown and self.follow:
                    self.follow(PageLink("", {"show_pass": shown.launch, "show_block": shown.block}))
                    st.rerun()
            case parts.Chart(name, title, draw, on_phone):
                self.charts[title] = draw(current_theme())
                small_chart(self.charts[title], key=name, export=self.exportable_charts)
                if on_phone:
                    st.html(on_phone)
            case parts.Headlines(figures):
                row = self.slots["headlines"] = st.container(horizontal=True, vertical_alignment="center")
                for label, figure in figures.items():
                    row.metric(label, figure)
            case Table():
                _table(part)
            case parts.Links():
                self._links(part)
            case parts.Columns(columns, widths, boxed):
                self._fill(st.columns(widths or len(columns), gap="medium", border=boxed), columns)
            case parts.Folded(title, inner):
                self._fill([st.expander(title)], [inner])
            case parts.Tabs(tabs):
                self._fill(st.tabs(list(tabs)), tabs.values())
            case parts.Slot(name):
                self.slots[name] = st.container()

    def _fill(self, containers: Iterable[DeltaGenerator], layouts: Iterable[Iterable[Part]]) -> None:
        for container, layout in zip(containers, layouts, strict=True):
            with container:
                self.draw(layout)

    def _links(self, group: parts.Links) -> None:
        rows = group.style == "rows"
        with st.container(key=f"links-{group.style}-{group.name}", horizontal=not rows, gap="xsmall"):
            for index, link in enumerate(group.links):
                st.button(
                    _label(link),
                    key=f"{group.name}-{index}-{link.label}",
                    type="tertiary" if group.style == "quiet" else "secondary",
                    on_click=self.follow,
                    args=(link,),
                    width="stretch" if rows else "content",
                )


def _words(markdown: str, tone: str) -> None:
    if not markdown:
        st.empty()
    elif tone == "quiet":
        st.caption(markdown)
    elif tone == "aside":
        st.info(markdown)
    elif tone == "error":
        st.error(markdown, icon=":material/error:")
    else:
        st.markdown(f"> {markdown}" if tone == "quote" else markdown)


def _player(part: parts.Player) -> None:
    if part.result:
        st.html(part.result)
    options: dict[str, Any] = {
        "key": "player",
        "url_key": "step",
        "start": part.start,
        "overlay": part.overlay,
    }
    if part.run_titles:
        paired_player(*part.reports, titles=part.run_titles, **options)
    else:
        player(*part.reports, **options)


def _label(link: PageLink) -> str:
    if link.answer:
        answer, correct = link.answer
        return f"{link.label}: **{answer}** {':green[✓]' if correct else ':red[✗]'}"
    return f"**{link.label}**  \n{link.note}" if link.note else link.label


def _table(table: Table) -> None:
    # Equal headings, such as two of Spread, need keys that differ.
    columns = {
        str(index): st.column_config.TextColumn(name, alignment="left" if index < table.names else "right")
        for index, name in enumerate(table.header)
    }
    rows = [dict(zip(columns, row, strict=True)) for row in table.rows]
    st.dataframe(rows, column_config=columns, hide_index=True, height="content", row_height=30)

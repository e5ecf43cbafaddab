"""The player and charts in HTML that needs no server and no network: a file, or a notebook's output.

Markup is escaped where it is made, and data travels as JSON, so users' text stays text.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..analysis.report import Report
from ..core.markup import text_html
from ..figures import assets
from ..figures.canvas.palette import Theme
from ..figures.payload import overview_payload, player_payload
from ..figures.sheets.sheet import joint_title, settings_text, totals_text
from ..figures.summary import panels
from ..figures.summary.overview import heading
from ..figures.summary.result_panel import result_html

if TYPE_CHECKING:
    import plotly.graph_objects as go

WEB = Path(__file__).parent / "web"
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
KEYS = (
    "Press Space to play, ← and → to step, and F for full screen. "
    "Point at a cell to see which thread wrote it, and click it to light up its inputs."
)


def document(
    title: str,
    body: str,
    *,
    script: str = "",
    style: str = "",
    theme: Theme | None = None,
    plotly: bool = True,
    policy: str = POLICY,
    about: str = "",
) -> str:
    """A whole page round `body`, which is markup. `script` runs last; `theme=None` follows the reader's.

    Without `plotly` the page is 5 MB smaller and can show players, but no charts.
    """
    library = assets.plotly_path().read_text(encoding="utf-8") if plotly else _web("plain_plot.js")
    scripts = (library, assets.script(), _web("embed.js"), script)
    return (
        f'<!doctype html>\n<html lang="en" style="color-scheme:{theme or "light dark"}">\n<head>\n'
        '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{text_html(title)}</title>\n"
        f'<meta name="description" content="{text_html(about or title)}">\n'
        f'<link rel="icon" href="data:image/svg+xml,{quote(assets.icon())}">\n'
        f"<style>\n{assets.style()}{_web('page.css')}{style}</style>\n</head>\n<body>\n{_encodable(body)}\n"
        + "".join(f"<script>\n{each}\n</script>\n" for each in scripts if each)
        + "</body>\n</html>\n"
    )


def player_html(
    reports: Sequence[Report], *, name: str = "player", url_key: str | None = None, **options: Any
) -> str:
    """A player of one run or two, for a `document`. The `options` are those of `player_payload`."""
    return embed_html(
        "player", {"payload": player_payload(reports, **options), "name": name, "urlKey": url_key}
    )


def overview_html(report: Report) -> str:
    return embed_html("overview", {"payload": overview_payload(report)})


def chart_html(figure: go.Figure, dark: go.Figure | None = None) -> str:
    """A Plotly chart for a `document`; `dark` takes its place when the page is dark."""
    figures = {"light": figure, "dark": dark} if dark else {"light": figure}
    return embed_html("chart", {theme: json.loads(each.to_json()) for theme, each in figures.items()})


def embed_html(kind: str, value: Any) -> str:
    """An element that holds `value`, which embed.js turns into a player, an overview or a chart."""
    return f'<div class="rl-embed" data-kind="{kind}">{data_html(value)}</div>'


def data_html(value: Any, identifier: str = "") -> str:
    """JSON that a script can read. With no "<" in it, nothing in it can end the element."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    named = f' id="{escape(identifier)}"' if identifier else ""
    return f'<script type="application/json"{named}>{text}</script>'


def run_page(
    reports: Sequence[Report],
    titles: Sequence[str] | None = None,
    theme: Theme | None = None,
    **options: Any,
) -> str:
    """The offline page of one run, or of two that step together."""
    names = titles or [report.trace.title for report in reports]
    title, alone = joint_title(names), len(reports) == 1
    parted = [settings_text(report).split(" · ") for report in reports]
    settings = " · ".join(dict.fromkeys(filter(None, chain(*zip_longest(*parted)))))
    parts = [
        f"<header><h1>{text_html(title)}</h1><p>{text_html(settings)}</p></header>",
        result_html(reports[0], exported=True) if alone else "",
        player_html(reports, titles=names, **options),
        f'<p class="rl-keys">{KEYS}</p>',
    ]
    for name, report in zip(names, reports, strict=True):
        head = "Findings" if alone else text_html(name)
        result = "" if alone else result_html(report, exported=True)
        parts += [f"<h2>{head}</h2>", result, panels.findings_html(report, "player")]
    if alone:
        (only,) = reports
        parts += [f"<h2>{heading(only)}</h2>", overview_html(only), panels.totals_html({"Total": only})]
    elif options.get("source", True):
        left, right = (report.trace for report in reports)
        difference = panels.difference_html(left.source, right.source, left.language, (names[0], names[1]))
        parts += ["<h2>How the two sources differ</h2>", difference]
    if not alone and not any(report.findings for report in reports):  # a faulty kernel's savings mean nothing
        parts += [
            "<h2>What each kernel costs</h2>",
            panels.costs_html(dict(zip(names, reports, strict=True))),
        ]
    return document(title, main_html(*parts), theme=theme)


def chart_page(figure: go.Figure, title: str, theme: Theme = "light") -> str:
    return document(title, main_html(chart_html(figure)), theme=theme)


def inline_html(report: Report, markup: str = "", text: str = "", style: str = "") -> str:
    """A notebook's output: the result, the findings and the player.

    The frame keeps the player's keys and styles from the notebook's. Where scripts may not run, as in an
    untrusted notebook, the plain text before it stays. `markup` replaces the result and the findings,
    and `text` replaces that plain text.
    """
    markup = markup or result_html(report) + panels.findings_html(report, "player")
    player = player_html([report], start="finding", phone=False)
    body = (
        f'<main class="rl-inline"><h1>{text_html(report.trace.title)}</h1>{markup}'
        f'{player}<p class="rl-keys">{totals_text(report)}</p></main>'
    )
    page = document(report.trace.title, body, script=_web("notebook.js"), style=style, plotly=False)
    source = page.replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;")
    return (
        f'<div><pre style="white-space:pre-wrap">{text_html(text or repr(report))}</pre>'
        f'<iframe title="{text_html(report.trace.title)}" allow="fullscreen" '
        f'style="width:100%;height:720px;border:0" srcdoc="{source}"></iframe></div>'
    )


def main_html(*parts: str) -> str:
    notice = "<noscript><p>The pictures on this page need JavaScript.</p></noscript>"
    footer = "<footer>Made with Reduction Lab. This file works offline.</footer>"
    return "\n".join(["<main>", notice, *parts, footer, "</main>"])


def _encodable(markup: str) -> str:
    """The markup without lone surrogates, which a file's name can hold and UTF-8 cannot."""
    return markup.encode("utf-8", "replace").decode("utf-8")


@cache
def _web(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")

"""A page as a file: the navigation, the list of its views, and the script that loads them."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from ...core.markup import element
from ...export.offline import data_html, document
from ...figures.assets import icon
from ..workshop import assets as tour_assets
from ..workshop.scenes import outline
from .downloads import Addresses
from .live_controls import MOST_FILE_BYTES, MOST_VALUES
from .markup import share_button
from .pages import home
from .pages.catalogue import HOME, PAGES, TOUR
from .record import Page

WEB = Path(__file__).parent / "web"
SCRIPTS = ("files", "address", "pictures", "share")
LIVE_SCRIPTS = ("live", "own_numbers", "live_views")
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; connect-src 'self'"
)
"""The browser itself then refuses anything from another host."""
LIVE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; connect-src 'self' blob:; worker-src blob:"
)
"""The worker is made from a blob, so this binds it too."""


def page_html(
    page: Page,
    views: Sequence[tuple[dict[str, str], str]],
    plotly: str,
    addresses: Addresses,
    runtime: Mapping[str, object] | None = None,
) -> str:
    """`runtime` lists the files that run the engine in a browser, if the site is live."""
    data: dict[str, object] = {"settings": page.settings, "views": views, "plotly": plotly}
    script, style = "".join(_web(f"{name}.js") for name in SCRIPTS), _web("site.css")
    main = '<div id="notice" role="alert"></div><div id="view" aria-busy="true" tabindex="-1"></div>'
    policy = POLICY
    if runtime and page.live:
        limits = {"mostValues": MOST_VALUES, "mostFileBytes": MOST_FILE_BYTES}
        data["live"] = {"page": page.name, "files": runtime, **limits}
        script, style = (
            script + "".join(_web(f"{name}.js") for name in LIVE_SCRIPTS),
            style + _web("live.css"),
        )
        main, policy = main + _web("live.html"), LIVE_POLICY
    if page is TOUR:
        data["outline"] = outline()
        main = element("figure", "", element("figcaption", "", share_button()), id="tour")
        script, style = tour_assets.script() + script + _web("tour.js"), tour_assets.read("tour.css") + style
    else:
        script += _web("views.js")
    if page is HOME:
        script += _web("downloads.js")
        main, style = (
            home.around_picture(main, PAGES[1:], addresses, bool(runtime)),
            style + _web("home.css"),
        )
    body = _web("frame.html").format(
        icon=icon(),
        links="".join(
            element("a", "", escape(each.title), href=each.file, aria_current=each is page and "page")
            for each in PAGES[1:]
        ),
        name=page.name,
        main=main,
    )
    return document(
        page.title if page is HOME else f"{page.title} · {HOME.title}",
        body + data_html(data, "site"),
        script=f'"use strict";\n{script}',
        style=style,
        plotly=False,
        policy=policy,
        about=page.about,
    )


def _web(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")

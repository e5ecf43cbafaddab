"""The first page: what this is, one small run to play, the other pages, and how to get the app."""

from collections.abc import Sequence
from functools import partial
from html import escape

from .... import explore
from ....core.markup import element, tag
from ....export.offline import KEYS, player_html
from ....figures.summary.result_panel import result_html
from .. import markup
from ..markup import heading, prose
from ..record import Job, Machine, Made, Page

N = 16
INVITATION = (
    f"Press **Play**, and {N} threads add up {N} numbers. Each box is a memory cell, and each row is a step."
)
HONESTY = (
    "Every value here comes from an execution of the kernel beside it. A label says when it ran, and "
    "whether on a GPU or on the **CPU model**, which executes the same compiled code without a GPU."
)
APP_BESIDE_LIVE = """
This site runs the built-in kernels in your browser. The app runs on your own machine, with or without a GPU,
and goes further:

- **your own kernel**, in Numba or CUDA C++, with its picture, its bugs and a tested fix;
- larger arrays, and the type bfloat16;
- times measured on **your GPU**, and any run as slides, a GIF or a PDF.
"""
APP = """
This site plays recordings. The app runs on your own machine, with or without a GPU, and goes further:

- **any size**, type and operation, and **your own numbers**;
- **your own kernel**, in Numba or CUDA C++, with its picture, its bugs and a tested fix;
- times measured on **your GPU**, and any run as slides, a GIF or a PDF.
"""
INSTALL = "python3 -m venv .venv\n.venv/bin/pip install -e .\n.venv/bin/reduction-lab"


def around_picture(picture: str, pages: Sequence[Page], repository: str, live: bool) -> str:
    """The home page around its `picture`, which is HTML."""
    hero = element(
        "section",
        "site-hero",
        tag("h1", "", "Watch a CUDA kernel add up an array, step by step"),
        tag("p", "", PAGE.about),
        element("a", "site-button primary", "Take the tour", href="tour.html"),
        element("a", "site-button", "Explore the algorithms", href="explore.html"),
    )
    cards = (
        element("a", "site-card", tag("b", "", page.title), tag("span", "", page.about), href=page.file)
        for page in pages
    )
    app = markup.columns(
        heading("Get the app") + prose(APP_BESIDE_LIVE if live else APP), _installing(repository)
    )
    return "".join(
        [
            hero,
            picture,
            element("nav", "site-cards", *cards, aria_label="What is here"),
            prose(HONESTY, "site-quiet"),
            element("section", "site-app", app, id="app"),
        ]
    )


def _installing(repository: str) -> str:
    where = (
        element("a", "", escape(repository), href=repository) if repository else "Reduction Lab's repository"
    )
    return (
        element(
            "p",
            "",
            "It is free, under the MIT licence. With Python 3.11 to 3.14, in a clone of ",
            where,
            ":",
        )
        + tag("pre", "", INSTALL)
        + markup.note("On Windows, write py for python3, and .venv\\Scripts\\ for .venv/bin/.")
    )


def _jobs(machine: Machine) -> list[Job]:
    return [Job("index", "the first picture", partial(_make, machine))]


def _make(machine: Machine) -> Made:
    report, made = explore.run(n=N, block=N, backend=machine.backend).recorded, Made()
    lead = element("div", "site-lead", prose(INVITATION), result_html(report, brief=True))
    player = player_html([report], start=1, url_key="step")
    made.show({}, markup.picture("player", report.trace.title, KEYS, lead, player))
    return made


PAGE = Page(
    "index",
    "Reduction Lab",
    "A reduction turns many values into one, and a GPU does it with thousands of threads at once. See how, "
    "why the classic kernels go wrong, and what makes them fast. There is nothing to install.",
    _jobs,
)

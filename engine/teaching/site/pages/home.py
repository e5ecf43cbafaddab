"""The first page: what this is, one small run to play, the other pages, the notebook and the app."""

from collections.abc import Sequence
from functools import partial
from html import escape

from .... import explore
from ....core.markup import element, tag
from ....export.offline import KEYS, player_html
from ....figures.summary.result_panel import result_html
from .. import markup
from ..downloads import STARTER, Addresses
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
ENVIRONMENT = r"""
To make a virtual environment, run `python3 -m venv lab && . lab/bin/activate`.
On Windows, run `py -m venv lab && lab\Scripts\activate`.
"""
NOTEBOOK = """
Put `%%check` above your Numba, CUDA C++ or Triton kernel in a notebook, and see its bugs, a tested fix and
every step. In Google Colab you install nothing on your own machine, so a Mac will do. No GPU is needed.
"""


def around_picture(picture: str, pages: Sequence[Page], addresses: Addresses, live: bool) -> str:
    """The home page around its `picture`, which is HTML."""
    hero = element(
        "section",
        "site-hero",
        tag("h1", "", "Watch a CUDA kernel add up an array, step by step"),
        tag("p", "", PAGE.about),
        element("a", "site-button primary", "Take the tour", href="tour.html"),
        element("a", "site-button", "Explore the algorithms", href="explore.html"),
        element("a", "site-button", "Check your own kernel", href="#notebook"),
    )
    cards = (
        element("a", "site-card", tag("b", "", page.title), tag("span", "", page.about), href=page.file)
        for page in pages
    )
    app = markup.columns(
        heading("Get the app") + prose(APP_BESIDE_LIVE if live else APP), _installing(addresses)
    )
    notebook = markup.columns(
        heading("Check your own kernel") + prose(NOTEBOOK), _opening_the_notebook(addresses)
    )
    return "".join(
        [
            hero,
            picture,
            element("nav", "site-cards", *cards, aria_label="What is here"),
            prose(HONESTY, "site-quiet"),
            element("section", "site-app", notebook, id="notebook"),
            element("section", "site-app", app, id="app"),
        ]
    )


def _installing(addresses: Addresses) -> str:
    source = element("a", "", "Its source", href=addresses.repository)
    return (
        element(
            "p",
            "",
            "It is free, under the MIT licence. ",
            *([source, " is public. "] if addresses.repository else []),
            "With Python 3.11 to 3.14, in a virtual environment:",
        )
        + element("pre", "", "pip install ", element("span", "", escape(addresses.wheel), id="wheel"))
        + prose("Then the command `reduction-lab` opens the app.")
        + prose(ENVIRONMENT, "site-quiet")
    )


def _opening_the_notebook(addresses: Addresses) -> str:
    style = "site-button" if addresses.colab else "site-button primary"
    buttons = element("a", style, "Download the notebook", href=STARTER, download=STARTER, id="starter")
    if addresses.colab:
        buttons = element("a", "site-button primary", "Open in Colab", href=addresses.colab) + buttons
    return element("p", "site-downloads", buttons) + markup.note(
        "Open the file in Jupyter on Linux or Windows, or in Colab with File → Upload notebook."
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

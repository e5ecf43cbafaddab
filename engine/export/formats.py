"""The formats, the choices that they share, and the one way from runs to a file's bytes."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..analysis.report import Report
from ..core.choices import either
from ..core.errors import InputError, LabError
from ..core.files import require_writable, write_file
from ..core.text import quoted
from ..figures.block.cells import Overlay
from ..figures.block.step_scenes import OVERLAYS, VIEWS, View
from ..figures.canvas.palette import PALETTES, Theme
from ..figures.sheets import still
from ..figures.sheets.sheet import joint_title
from . import offline, svg

Progress = Callable[[float, str], object]
Size = Literal["slide", "print"]


class Format(NamedTuple):
    mime: str
    summary: str


FORMATS = {
    "png": Format("image/png", "A picture, for any slide or document."),
    "svg": Format(
        "image/svg+xml", "A vector drawing whose text stays text: sharp at any size, and editable."
    ),
    "pdf": Format("application/pdf", "A vector drawing with its fonts, for LaTeX and for printing."),
    "gif": Format(
        "image/gif", "An animation in which the values move along the arrows. It plays anywhere, and loops."
    ),
    "pptx": Format(
        "application/vnd.openxmlformats-officedocument.presentationml.presentation",
        "A 16:9 PowerPoint deck with one step per slide, in large type, and the captions as speaker notes.",
    ),
    "html": Format("text/html", "One file with the full player, which works offline."),
}
PICTURES = ("png", "svg", "pdf")
PACKAGES = {"vl_convert": "vl-convert-python", "PIL": "pillow", "pptx": "python-pptx"}
NEEDS = {
    "png": ("vl_convert", "PIL"),
    "gif": ("vl_convert", "PIL"),
    "pdf": ("vl_convert",),
    "pptx": ("pptx",),
}


class Paper(NamedTuple):
    inches: float
    """The paper's width."""
    dots_per_inch: int


SIZES: dict[Size, Paper] = {"slide": Paper(40 / 3, 144), "print": Paper(7, 300)}
LANDSCAPE = Paper(10, 300)
"""The paper for two runs side by side in print."""
GIF_WIDTH = 1280


@dataclass(frozen=True)
class ExportOptions:
    step: int | None = None
    """One step, from 0; None is all of them. An offline page has every step, and opens at this one."""
    overview: bool = False
    """A picture of the whole reduction, its passes and blocks, in place of one block's steps."""
    size: Size = "slide"
    source: bool | None = None
    """Whether to show the source with its line lit. None: only in an offline page."""
    theme: Theme | None = None
    """None: light, except that an offline page follows its reader's."""
    overlay: Overlay = "values"
    view: View | None = None

    def check(self, kind: str) -> None:
        """Refuse what cannot be honoured in this format, rather than ignore it."""
        for name, allowed in (("size", SIZES), ("theme", PALETTES), ("overlay", OVERLAYS), ("view", VIEWS)):
            if (value := getattr(self, name)) is not None and value not in tuple(allowed):
                raise InputError(f"There is no {name} {quoted(str(value))}. Choose {either(tuple(allowed))}.")
        require_packages(kind)
        if kind not in PICTURES and (self.overview or self.size == "print"):
            what = "The overview" if self.overview else "The print size"
            raise InputError(f"{what} is for a picture: a .png, .svg or .pdf file, not .{kind}.")
        if self.overview and (self.step is not None or self.source or self.view or self.overlay != "values"):
            raise InputError("The overview shows passes and blocks. It has no step, source, view or overlay.")
        if kind in PICTURES and self.step is None and self.view == "close-up":
            raise InputError(
                "A close-up shows one step. Choose a step, or leave the view out for all of them."
            )


def require_packages(kind: str) -> None:
    """Refuse a format whose packages are missing, as they may be in a stripped-down install."""
    missing = [PACKAGES[module] for module in NEEDS.get(kind, ()) if find_spec(module) is None]
    if missing:
        raise LabError(
            f"A .{kind} file needs {' and '.join(missing)}: run `pip install {' '.join(missing)}`. "
            "An .svg or .html file needs nothing more."
        )


def format_of(path: str | Path) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind in FORMATS:
        return kind
    guess = "".join(f" Did you mean .{close}?" for close in get_close_matches(kind, FORMATS, 1, 0.8))
    raise InputError(
        f"The file's extension chooses the format, and {quoted(Path(path).name)} has no known one.{guess} "
        f"End it with {either(tuple(f'.{each}' for each in FORMATS))}."
    )


def file_name(title: str, kind: str, step: int | None = None) -> str:
    spelled = unicodedata.normalize("NFKD", re.sub("[⁰¹²³⁴-⁹]+", r"p\g<0>", title.lower()))
    words = re.findall(r"[a-z0-9]{1,24}", spelled)[:12] or ["reduction"]
    return "-".join(words) + ("" if step is None else f"-step-{step}") + f".{kind}"


def size_text(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{max(count / 1e3, 1):.0f} kB"


def full_titles(reports: Sequence[Report], titles: Sequence[str] | None) -> list[str]:
    """The runs' own titles. A page's short `titles`, such as "Fault", are added only if those are equal."""
    own = [report.trace.title for report in reports]
    if titles is None or len(set(own)) == len(own):
        return own
    return [short if full in short else f"{full} ({short})" for full, short in zip(own, titles, strict=True)]


def count_steps(reports: Sequence[Report]) -> int:
    """The number of steps in the longest run. A run with none still has one picture, which says so."""
    return max(1, *(len(report.story.steps) for report in reports))


def render(
    reports: Sequence[Report],
    kind: str,
    options: ExportOptions | None = None,
    titles: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> bytes:
    """One run, or two side by side, in one of the `FORMATS`."""
    options, progress = options or ExportOptions(), progress or (lambda *_: None)
    titles = titles or [report.trace.title for report in reports]
    step, count, theme = options.step, count_steps(reports), options.theme or "light"
    options.check(kind)
    if step is not None and (isinstance(step, bool) or step not in range(count)):
        have = f"steps 0 to {count - 1}" if count > 1 else "only step 0"
        raise InputError(f"There is no step {step}: this run has {have}.")
    design = still.Design(options.size == "slide", bool(options.source), options.overlay, options.view)
    if kind == "html":
        shown = {"overlay": options.overlay, "view": options.view, "source": options.source is not False}
        start = "finding" if step is None else step
        return offline.run_page(reports, titles, options.theme, start=start, **shown).encode()
    # The libraries behind these two are slow to import, so pages and other formats do not wait for them.
    if kind == "gif":
        from .gif import animation

        steps = range(count) if step is None else [step]
        return animation(still.Reel(reports, titles, design), steps, theme, GIF_WIDTH, progress)
    if kind == "pptx":
        from .slides import deck

        return deck(reports, titles, design, step, theme, progress)
    if options.overview:
        scene, area = still.overview_sheet(reports, titles, design)
    elif step is None:
        scene, area = still.all_steps_sheet(reports, titles, design)
    else:
        scene, area = still.step_sheet(reports, titles, design, step)
    paper = LANDSCAPE if options.size == "print" and area.width > 1200 else SIZES[options.size]
    return picture(lambda width: svg.to_svg(scene, area, theme, width, joint_title(titles)), kind, paper)


def picture(drawn: Callable[[float], str], kind: str, paper: Paper) -> bytes:
    """A PNG, SVG or PDF file. `drawn(width)` gives the picture as SVG at that width."""
    require_packages(kind)
    if kind == "pdf":
        return svg.to_pdf(drawn(paper.inches * 72))
    if kind == "png":
        return svg.to_png(drawn(round(paper.inches * paper.dots_per_inch)), paper.dots_per_inch)
    return drawn(paper.inches * 96).encode()


def save(
    runs: Report | Sequence[Report],
    path: str | Path,
    *,
    titles: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Write one run, or two side by side, in the format that the name ends with. See `ExportOptions`.

    Nothing is written until the whole file is made, so a failure leaves an older one as it was.
    """
    reports = [runs] if isinstance(runs, Report) else list(runs)
    if len(reports) not in (1, 2) or len(titles or reports) != len(reports):
        raise InputError("Give one run or two, and if you give titles, one for each.")
    kind = format_of(path)
    require_writable(path)
    write_file(path, render(reports, kind, ExportOptions(**options), titles, progress))

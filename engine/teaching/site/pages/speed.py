"""Speed: the ladder as this machine's GPU measures it, or else the recording that ships with the package."""

from dataclasses import replace
from functools import partial
from itertools import product

from .... import bench
from ....analysis.timings import tables
from ....core.markup import tag
from ....figures.charts.speed import UNITS
from ...layouts.parts import Settings
from ...layouts.speed import TITLE, speed_layout
from .. import markup
from ..markup import prose
from ..record import Job, Machine, Made, Page
from ..render import HtmlRenderer

FURTHER = "With a GPU, the app measures all of this on your own card."


def _jobs(machine: Machine) -> list[Job]:
    return [Job("speed", "the ladder", partial(_make, machine), alone=bool(machine.gpu))]


def _make(machine: Machine) -> Made:
    results = bench.benchmark() if machine.gpu else bench.recording()
    results, made = replace(results, origin=results.origin.recorded), Made()
    sizes = {size: tables.size_label(size) for size in results.sizes[::-1]}
    origin, renderer = results.origin, HtmlRenderer()
    for n, (name, unit) in product(sizes, UNITS.items()):
        now: Settings = {"n": n, "show": name}
        units = markup.controls(markup.setting_menu("Show", "show", {each: each for each in UNITS}, now))
        made.show(
            now,
            markup.controls(tag("h1", "", TITLE), markup.setting_menu("Array size", "n", sizes, now)),
            prose(f"These times are a **recording** ({origin.device}, {origin.date}).", "site-quiet"),
            replace(renderer, slots={"unit": units}).html(speed_layout(results, n, unit, "compare.html")),
            markup.further(FURTHER, results.command),
        )
    return made


PAGE = Page(
    "speed",
    "Speed",
    "One sum is made faster one change at a time, and each gain is measured on a real GPU.",
    _jobs,
    ("n", "show"),
)

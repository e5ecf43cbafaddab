"""Explore: every algorithm at a grid of sizes, and the first and last block of each pass."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from .... import explore
from ....analysis.report import Report
from ....core.plan import Plan
from ....core.trace.data import Shown
from ....export.offline import KEYS
from ....kernels import CATALOGUE, Algorithm
from ...layouts.explore import explore_layout
from ...layouts.parts import Settings
from .. import live_controls as live
from .. import markup
from ..markup import SelectOption, prose
from ..record import Job, Machine, Made, Page
from ..render import HtmlRenderer
from ..sizes import Size, explored, size_menus

OPENING = "sequential"
STEP_INTO = "To watch another block, click the first or the last block of a pass."
FURTHER = "The app runs any size, type and operation, any block of any pass, and your own numbers or kernel."


def _jobs(machine: Machine) -> Iterator[Job]:
    for algorithm in sorted(CATALOGUE.values(), key=lambda each: each.name != OPENING):
        for size in explored(algorithm):
            yield Job("explore", f"{algorithm.name} {size}", partial(_make, algorithm.name, size, machine))


def _make(name: str, size: Size, machine: Machine) -> Made:
    plan, made = explore.plan(name, size.shape, size.block), Made()
    kept = _first_and_last(plan)
    for shown in kept:
        place: dict[str, Any] = {"show_pass": shown.launch, "show_block": shown.block}
        report = explore.run(name, size.shape, size.block, backend=machine.backend, **place).recorded
        now, algorithm = {**plan.settings, **size.settings, **place}, CATALOGUE[name]
        if machine.live:
            made.show(now, *live_view(algorithm, size, report, now, HtmlRenderer()))
        else:
            made.show(now, *_recorded_view(algorithm, size, report, kept))
    return made


def _first_and_last(plan: Plan) -> list[Shown]:
    return [
        Shown(index, block)
        for index, launch in enumerate(plan.launches)
        for block in dict.fromkeys((0, launch.blocks - 1))
    ]


def live_view(
    algorithm: Algorithm, size: Size, report: Report, now: Settings, renderer: HtmlRenderer
) -> Iterator[str]:
    """A view of the live site, whether it was recorded or has just been computed."""
    if sum(each.blocks for each in report.trace.passes) > 1:
        renderer = replace(renderer, slots={"blocks": live.block_controls(report.trace)}, blocks=None)
    controls = live.run_controls({"algorithm": "Algorithm"}, now)
    return _view(algorithm, size, report, controls, renderer, live.APP_ONLY)


def _recorded_view(algorithm: Algorithm, size: Size, report: Report, kept: list[Shown]) -> Iterator[str]:
    now = {"algorithm": algorithm.name, **size.settings}
    places = {each: {**now, "show_pass": each.launch, "show_block": each.block} for each in kept}
    controls = markup.controls(
        markup.menu(
            "Algorithm",
            "algorithm",
            (
                SelectOption(each.title, {**now, "algorithm": name}, each is algorithm, each.family)
                for name, each in CATALOGUE.items()
            ),
        ),
        size_menus(explored(algorithm), size, now),
        markup.menu(
            "Block shown",
            "show_block",
            (
                SelectOption(_place_title(report, each), places[each], each == report.trace.shown)
                for each in kept
            ),
        ),
    )
    renderer = HtmlRenderer(now)
    if len(kept) > 1:
        renderer = HtmlRenderer(now, {"blocks": prose(STEP_INTO)}, blocks=kept)
    return _view(algorithm, size, report, controls, renderer, FURTHER)


def _view(
    algorithm: Algorithm, size: Size, report: Report, controls: str, renderer: HtmlRenderer, further: str
) -> Iterator[str]:
    title = f"{algorithm.title}: {size}"
    yield markup.titled(title)
    yield controls
    yield renderer.html(explore_layout(report, algorithm, title, KEYS))
    yield markup.further(
        further, f"reduction-lab run --algorithm {algorithm.name} --n {size.n} --block {size.block}"
    )


def _place_title(report: Report, shown: Shown) -> str:
    blocks = report.trace.passes[shown.launch].blocks
    which = f"{'last' if shown.block else 'first'} of {blocks:,} blocks" if blocks > 1 else "the only block"
    return f"Pass {shown.launch}: {which}"


PAGE = Page(
    "explore",
    "Explore",
    f"{len(CATALOGUE)} algorithms, from a plain sum to scans and softmax, each beside its source code.",
    _jobs,
    ("algorithm", "n", "block", "show_pass", "show_block", "dtype", "op", "data", "seed"),
    live=True,
)

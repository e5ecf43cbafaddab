"""Explore: every algorithm at a grid of sizes, and the first and last block of each pass."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from .... import explore
from ....analysis.report import Report
from ....core.plan import Plan
from ....core.trace.data import Shown
from ....explore import words
from ....export.offline import KEYS, embed_html, player_html
from ....figures.payload import overview_payload
from ....figures.sheets.sheet import settings_text
from ....figures.summary import overview, panels
from ....figures.summary.result_panel import result_html
from ....kernels import CATALOGUE, Algorithm
from .. import markup
from ..markup import Choice, heading, prose
from ..record import Job, Machine, Made, Page, Settings
from ..sizes import Size, explored, size_menus

OPENING = "sequential"
STEP_INTO = " Click the first or the last block of a pass, and the player steps into it."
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
        made.show({**plan.settings, **size.settings, **place}, *_view(CATALOGUE[name], size, report, kept))
    return made


def _first_and_last(plan: Plan) -> list[Shown]:
    return [
        Shown(index, block)
        for index, launch in enumerate(plan.launches)
        for block in dict.fromkeys((0, launch.blocks - 1))
    ]


def _view(algorithm: Algorithm, size: Size, report: Report, kept: list[Shown]) -> Iterator[str]:
    now = {"algorithm": algorithm.name, **size.settings}
    places = {each: {**now, "show_pass": each.launch, "show_block": each.block} for each in kept}
    title = f"{algorithm.title}: {size}"
    yield markup.titled(title)
    yield markup.controls(
        markup.menu(
            "Algorithm",
            "algorithm",
            (
                Choice(each.title, {**now, "algorithm": name}, each is algorithm, each.family)
                for name, each in CATALOGUE.items()
            ),
        ),
        size_menus(explored(algorithm), size, now),
        markup.menu(
            "Block shown",
            "show_block",
            (Choice(_place_title(report, each), places[each], each == report.trace.shown) for each in kept),
        ),
        prose(words.ABOUT.format(threads=size.block), "site-quiet"),
    )
    yield markup.picture("player", title, KEYS, result_html(report), player_html([report], url_key="step"))
    if report.findings:
        yield panels.findings_html(report, "player")
    yield heading(overview.heading(report))
    yield prose(f"**{algorithm.title}.** {algorithm.summary}" + STEP_INTO * (len(kept) > 1))
    about = f"{settings_text(report)} · {report.trace.origin.label}"
    yield markup.picture("overview", title, about, _overview(report, places))
    yield panels.totals_html({"Total": report})
    yield markup.folded(words.PRIMER_TITLE, prose(words.PRIMER))
    yield markup.further(
        FURTHER, f"reduction-lab run --algorithm {algorithm.name} --n {size.n} --block {size.block}"
    )


def _place_title(report: Report, shown: Shown) -> str:
    blocks = report.trace.passes[shown.launch].blocks
    which = f"{'last' if shown.block else 'first'} of {blocks:,} blocks" if blocks > 1 else "the only block"
    return f"Pass {shown.launch}: {which}"


def _overview(report: Report, places: Mapping[Shown, Settings]) -> str:
    """Only the blocks that the site has can be clicked."""
    payload = overview_payload(report)
    for layout in (payload, payload["phone"]):
        layout["blocks"] = [at for at in layout["blocks"] if Shown(at["launch"], at["block"]) in places]
    return embed_html("overview", {"payload": payload, "choosable": len(places) > 1})


PAGE = Page(
    "explore",
    "Explore",
    f"{len(CATALOGUE)} algorithms, from a plain sum to scans and softmax, each beside its source code.",
    _jobs,
    ("algorithm", "n", "block", "show_pass", "show_block", "dtype", "op", "data", "seed"),
)

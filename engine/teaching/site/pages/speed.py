"""Speed: the ladder as this machine's GPU measures it, or else the recording that ships with the package."""

from dataclasses import replace
from functools import partial

from .... import bench
from ....analysis.timings import ladder, tables, words
from ....analysis.timings.contests import contest_table, contests
from ....core.markup import element, tag
from ....figures.charts.contests import contests_figure
from ....figures.charts.speed import UNITS, Unit, block_figure, ladder_figure, size_figure
from ....figures.summary.panels import listing_html
from ....kernels.tuned import TUNED
from .. import markup
from ..markup import heading, note, prose
from ..record import Job, Machine, Made, Page, Settings

FURTHER = "With a GPU, the app measures all of this on your own card."


def _jobs(machine: Machine) -> list[Job]:
    return [Job("speed", "the ladder", partial(_make, machine), alone=bool(machine.gpu))]


def _make(machine: Machine) -> Made:
    results = bench.benchmark() if machine.gpu else bench.recording()
    results, made = replace(results, origin=results.origin.recorded), Made()
    sweeps = {name: _sweeps(results, unit) for name, unit in UNITS.items()}
    beyond, against_cub = _beyond(results), _against_cub(results)
    for n in results.sizes[::-1]:
        climb = _ladder(results, n)
        for name in UNITS:
            now: Settings = {"n": n, "show": name}
            sizes = {size: tables.size_label(size) for size in results.sizes[::-1]}
            made.show(
                now,
                markup.controls(
                    tag("h1", "", words.TITLE), markup.setting_menu("Array size", "n", sizes, now)
                ),
                climb,
                beyond,
                markup.controls(
                    heading(words.SIZES_TITLE),
                    markup.setting_menu("Show", "show", {u: u for u in UNITS}, now),
                ),
                sweeps[name],
                against_cub,
                markup.further(FURTHER, results.command),
            )
    return made


def _ladder(results: bench.BenchmarkResults, n: int) -> str:
    origin, remarks = results.origin, ladder.remarks(results, n)
    figures = (
        element("div", "", tag("dt", "", label), tag("dd", "", figure))
        for label, figure in tables.headlines(results, n).items()
    )
    parts = [
        prose(f"These times are a **recording** ({origin.device}, {origin.date}).", "site-quiet"),
        *(tag("p", "rl-note bad", problem) for problem in results.wrong),
        element("dl", "site-figures", *figures),
        markup.chart("ladder", "The ladder", partial(ladder_figure, results, n)),
        prose(" ".join([words.NO_GAIN, *remarks])) if remarks else "",
        prose(words.LADDER.format(compare="compare.html")),
        prose(words.CREDIT, "site-quiet"),
        markup.folded(words.ALL_FIGURES, markup.table(tables.ladder_table(results, n))),
    ]
    return "".join(parts)


def _beyond(results: bench.BenchmarkResults) -> str:
    if not (beyond := contests(results)):
        return ""
    kernels = (
        prose(f"**{each.title}.** {each.summary}") + listing_html(each.source()) for each in TUNED.values()
    )
    return (
        heading(words.BEYOND_TITLE)
        + prose(words.BEYOND)
        + markup.chart("beyond", words.BEYOND_TITLE, partial(contests_figure, results, beyond))
        + markup.folded(words.BEYOND_FIGURES, markup.table(contest_table(*beyond)))
        + markup.folded("The tuned kernels", *kernels)
    )


def _sweeps(results: bench.BenchmarkResults, unit: Unit) -> str:
    return (
        markup.chart("by-size", "Against array size", partial(size_figure, results, unit))
        + note(words.SIZES)
        + markup.chart("by-block", "Against block size", partial(block_figure, results, unit))
    )


def _against_cub(results: bench.BenchmarkResults) -> str:
    return (
        heading(words.CUB_TITLE)
        + markup.table(tables.cub_table(results.by_size))
        + markup.folded("By type and operation", markup.table(tables.cub_table(results.by_type)))
        + note(" ".join([tables.METHOD, *results.skipped]))
    )


PAGE = Page(
    "speed",
    "Speed",
    "One sum, made faster rung by rung, with each gain measured on a real GPU.",
    _jobs,
    ("n", "show"),
)

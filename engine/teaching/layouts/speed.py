"""Speed: the optimisation ladder, and the other measured times."""

from collections.abc import Iterator
from functools import partial

from ...analysis.timings import ladder, tables, words
from ...analysis.timings.contests import contest_table, contests
from ...analysis.timings.results import BenchmarkResults
from ...figures.charts.contests import contests_figure
from ...figures.charts.speed import Unit, block_figure, ladder_figure, size_figure
from ...figures.summary.panels import listing_html
from ...kernels.tuned import TUNED
from .parts import Chart, Folded, Heading, Headlines, Panel, Part, Prose, Slot, Tabs, Text


def speed_layout(results: BenchmarkResults, n: int, unit: Unit, compare_address: str) -> Iterator[Part]:
    """The slot "unit" is for the choice between speed and time."""
    yield from (Text(problem, "error") for problem in results.wrong)
    yield Headlines(tables.headlines(results, n))
    yield Chart("ladder", "The ladder", partial(ladder_figure, results, n))
    if remarks := ladder.remarks(results, n):
        yield Text(" ".join(remarks), lead=words.NO_GAIN.strip("*"))
    yield Prose(words.LADDER.format(compare=compare_address))
    yield Prose(words.CREDIT, "quiet")
    yield Folded(words.ALL_FIGURES, [tables.ladder_table(results, n)])

    yield from _beyond_the_sum(results)

    yield Heading(words.SIZES_TITLE)
    yield Slot("unit")
    yield Chart("by-size", "Against array size", partial(size_figure, results, unit))
    yield Prose(words.SIZES, "quiet")
    yield Chart("by-block", "Against block size", partial(block_figure, results, unit))

    yield Heading(words.CUB_TITLE)
    by_size, by_type = tables.cub_table(results.by_size), tables.cub_table(results.by_type)
    yield Tabs({"By size": [by_size], "By type and operation": [by_type]})
    yield Text(" ".join([tables.METHOD, *results.skipped]), "quiet")


def _beyond_the_sum(results: BenchmarkResults) -> Iterator[Part]:
    if not (beyond := contests(results)):
        return
    yield Heading(words.BEYOND_TITLE)
    yield Prose(words.BEYOND)
    yield Chart("beyond", words.BEYOND_TITLE, partial(contests_figure, results, beyond))
    yield Folded(words.BEYOND_FIGURES, [contest_table(*beyond)])
    kernels = {
        each.title: [Prose(each.summary), Panel(listing_html(each.source()))] for each in TUNED.values()
    }
    yield Folded("The tuned kernels", [Tabs(kernels)])

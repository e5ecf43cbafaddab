"""Speed: the optimisation ladder, and the other measured times."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...analysis.timings import ladder, tables
from ...analysis.timings.contests import contest_table, contests
from ...analysis.timings.results import LIBRARIES, BenchmarkResults, Measurement
from ...core.markup import element, tag
from ...figures.charts.contests import contests_figure
from ...figures.charts.speed import Unit, block_figure, ladder_figure, size_figure
from ...figures.summary.panels import listing_html
from ...kernels.tuned import TUNED
from .limits import ladder_limits_layout
from .parts import Chart, Folded, Heading, Headlines, Panel, Part, Prose, Slot, Tabs, Text

TITLE = "One sum, made faster one change at a time"
_INTRODUCTION = (
    "The **ladder** is a series of kernels for the same job. Each **rung** makes one change to the kernel "
    "before it. Speed is in gigabytes of input per second (GB/s), so a longer bar is faster."
)
_LADDER = (
    "A rung's **step** is its speed-up over the rung before. A reduction must read every value, so the "
    "memory sets its limit: once a kernel is nearly as fast as a plain copy, there is little left to "
    "gain.\n\n"
    "A **warp** is a group of 32 threads that run together, and it **diverges** when only some of them "
    "work. A **bank conflict** makes threads take turns at shared memory. At a **barrier**, all the threads "
    "of a block wait for each other. To see why a rung helps, play it beside the one before on the "
    "[Compare]({compare}) page."
)
_SIZES = (
    "A short array is finished before the GPU is fully busy, so most of its time goes into starting each "
    "launch. Click a name in the legend to show or hide it."
)
_BEYOND = (
    "The short teaching kernels give each thread only a few values, so they spend much of their time in the "
    "tree. A **tuned** kernel first combines many values per thread in registers. GB/s counts the data that "
    "must be moved: the input, and for a scan, a softmax or a layer norm also the output."
)


def speed_layout(results: BenchmarkResults, n: int, unit: Unit, compare_address: str) -> Iterator[Part]:
    """The slot "unit" is for the choice between speed and time."""
    yield from (Text(problem, "error") for problem in results.wrong)
    yield Prose(_INTRODUCTION)
    yield Headlines(tables.headlines(results, n))
    climbed = [each for each in tables.comparable(results, n) if each.name in (*ladder.LADDER, *LIBRARIES)]
    bars = _bars_html(results, {f"The ladder, on {tables.size_text(n)} {results.dtype} values": climbed})
    yield Chart("ladder", "The ladder", partial(ladder_figure, results, n), bars)
    remarks = " ".join(ladder.remarks(results, n))
    yield Text(remarks, lead="Rungs that do not help at this size." if remarks else "")
    yield Prose(_LADDER.format(compare=compare_address))
    yield Prose(f"The 2007 figures are from [{ladder.HARRIS_CREDIT}]({ladder.HARRIS_URL}).", "quiet")
    yield Folded("All the figures at this size", [tables.ladder_table(results, n)])

    yield Heading("Why each rung is faster")
    yield from ladder_limits_layout([rung.measurement.case for rung in ladder.rungs(results, n)])

    yield from _beyond_the_sum(results)

    yield Heading("How array size and block size change the speed")
    yield Slot("unit")
    yield Chart("by-size", "Against array size", partial(size_figure, results, unit))
    yield Prose(_SIZES, "quiet")
    yield Chart("by-block", "Against block size", partial(block_figure, results, unit))

    yield Heading(f"The {ladder.FASTEST} kernel compared with NVIDIA's CUB library")
    by_size, by_type = tables.cub_table(results.by_size), tables.cub_table(results.by_type)
    yield Tabs({"By size": [by_size], "By type and operation": [by_type]})
    yield Text(" ".join([tables.METHOD, *results.skipped]), "quiet")


def _beyond_the_sum(results: BenchmarkResults) -> Iterator[Part]:
    if not (beyond := contests(results)):
        return
    yield Heading("Beyond the sum")
    yield Prose(_BEYOND)
    bars = _bars_html(results, {f"{each.title}: {each.values}": each.measurements for each in beyond})
    yield Chart("beyond", "Beyond the sum", partial(contests_figure, results, beyond), bars)
    yield Folded("All the figures for these problems", [contest_table(*beyond)])
    kernels: dict[str, list[Part]] = {
        each.title: [Prose(each.summary), Panel(listing_html(each.source()))] for each in TUNED.values()
    }
    yield Folded("The tuned kernels", [Tabs(kernels)])


def _bars_html(results: BenchmarkResults, groups: Mapping[str, Sequence[Measurement]]) -> str:
    """Speeds on one scale, each bar under its label, so that a phone has its whole width for the bars."""
    fastest = max((each.gb_per_s for group in groups.values() for each in group), default=1)

    def row(measured: Measurement) -> str:
        change = f": {ladder.LADDER[measured.name][0]}" if measured.name in ladder.LADDER else ""
        label = element("span", "", tag("b", "", measured.name), tag("span", "", change))
        bar = element("i", "", style=f"width:{measured.gb_per_s / fastest:.1%}")
        return element(
            "div", "", label, tag("span", "", f"{tables.figure_text(measured.gb_per_s)} GB/s"), bar
        )

    rows = (tag("h4", "", title) + "".join(map(row, group)) for title, group in groups.items())
    return element("div", "rl-speed-bars", *rows, tag("p", "rl-note", results.origin.label))

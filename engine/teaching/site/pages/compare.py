"""Compare: any two algorithms of a family."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from .... import explore
from ....analysis.timings.results import Timed
from ....core.markup import element
from ....kernels import CATALOGUE, Algorithm
from ...layouts.compare import OPENING, Side, compare_layout, side_titles, times_layout
from ...layouts.parts import Settings
from .. import live_controls as live
from .. import markup
from ..markup import SelectOption
from ..pairing import Pairing
from ..record import Job, Machine, Made, Page
from ..render import HtmlRenderer
from ..sizes import Size, compared, size_menus

FURTHER = "The app compares them at any size, type and operation, and times them on your GPU."


def _families() -> list[list[Algorithm]]:
    families: dict[str, list[Algorithm]] = {}
    for algorithm in CATALOGUE.values():
        families.setdefault(algorithm.family, []).append(algorithm)
    return [family for family in families.values() if len(family) > 1]


def _jobs(machine: Machine) -> Iterator[Job]:
    for family in _families():
        for size in compared(family[0]):
            names = [each.name for each in family if size in compared(each)]
            yield Job("compare", f"{family[0].family} {size}", partial(_make, names, size, machine))


def _make(names: list[str], size: Size, machine: Machine) -> Made:
    made = Made()
    reports = [explore.run(name, size.shape, size.block, backend=machine.backend).recorded for name in names]
    pairing = Pairing(made, {report: report.trace.title for report in reports})
    sides = {name: Side(CATALOGUE[name], report) for name, report in zip(names, reports, strict=True)}
    times = {name: time_of(CATALOGUE[name], machine) for name in names}
    for left, right in sorted(permutations(names, 2), key=lambda pair: pair != OPENING):
        settings = {**sides[left].report.trace.settings, **size.settings, "left": left, "right": right}
        pair, renderer = (sides[left], sides[right]), HtmlRenderer(pairing=pairing)
        made.show(settings, *view(*pair, (times[left], times[right]), size, settings, machine, renderer))
    return made


def time_of(algorithm: Algorithm, machine: Machine) -> Timed | None:
    from .... import bench  # only here, because a browser has no GPU or worker process to time anything with
    from ....bench.suite import BLOCK
    from ...compared_times import TIMED_SIZES

    timed = bench.time_of(
        algorithm.name, TIMED_SIZES[-1], BLOCK, op=algorithm.problem or "sum", backend=machine.backend
    )
    return timed and replace(timed, origin=timed.origin.recorded)


def view(
    left: Side,
    right: Side,
    times: Sequence[Timed | None],
    size: Size,
    now: Settings,
    machine: Machine,
    renderer: HtmlRenderer,
) -> Iterator[str]:
    titles = side_titles(left, right)
    timed = HtmlRenderer().html(times_layout(dict(zip(titles, times, strict=True))))
    yield markup.titled(" beside ".join(titles))
    if machine.live:
        yield live.run_controls({"left": "Left algorithm", "right": "Right algorithm"}, now)
    else:
        yield _controls(left.algorithm, right.algorithm, size)
    renderer = replace(renderer, slots={"times": element("div", "", timed)})
    yield renderer.html(compare_layout(left, right, str(size)))
    yield markup.further(live.APP_ONLY if machine.live else FURTHER, "reduction-lab")


def _controls(left: Algorithm, right: Algorithm, size: Size) -> str:
    now = {"left": left.name, "right": right.name, **size.settings}
    offered = [each for family in _families() for each in family]
    partners = [each for each in offered if each.family == left.family and each is not left]
    lefts = (
        SelectOption(each.title, {**now, "left": each.name}, each is left, each.family) for each in offered
    )
    return markup.controls(
        markup.menu("Left algorithm", "left", lefts),
        markup.setting_menu("Right algorithm", "right", {each.name: each.title for each in partners}, now),
        size_menus([each for each in compared(left) if each in compared(right)], size, now),
    )


PAGE = Page(
    "compare",
    "Compare",
    "Watch two algorithms work on the same data. See what each one costs, and where their code differs.",
    _jobs,
    ("left", "right", "n", "block", "dtype", "op", "data", "seed"),
    live=True,
)

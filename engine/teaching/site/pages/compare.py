"""Compare: any two algorithms of a family."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations

from .... import bench, explore
from ....bench.suite import BLOCK
from ....core.markup import element
from ....kernels import CATALOGUE, Algorithm
from ...compared_times import TIMED_SIZES
from ...layouts.compare import OPENING, Side, compare_layout, side_titles, times_layout
from .. import markup
from ..markup import Choice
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
    times = {name: _timed(CATALOGUE[name], machine) for name in names}
    for left, right in sorted(permutations(names, 2), key=lambda pair: pair != OPENING):
        settings = {**sides[left].report.trace.settings, **size.settings, "left": left, "right": right}
        made.show(settings, *_view(sides[left], sides[right], (times[left], times[right]), size, pairing))
    return made


def _timed(algorithm: Algorithm, machine: Machine) -> bench.Timed | None:
    timed = bench.time_of(
        algorithm.name, TIMED_SIZES[-1], BLOCK, op=algorithm.problem or "sum", backend=machine.backend
    )
    return timed and replace(timed, origin=timed.origin.recorded)


def _view(
    left: Side, right: Side, times: tuple[bench.Timed | None, ...], size: Size, pairing: Pairing
) -> Iterator[str]:
    titles = side_titles(left, right)
    timed = HtmlRenderer().html(times_layout(dict(zip(titles, times, strict=True))))
    yield markup.titled(" beside ".join(titles))
    yield _controls(left.algorithm, right.algorithm, size)
    renderer = HtmlRenderer(slots={"times": element("div", "", timed)}, pairing=pairing)
    yield renderer.html(compare_layout(left, right, str(size)))
    yield markup.further(FURTHER, "reduction-lab")


def _controls(left: Algorithm, right: Algorithm, size: Size) -> str:
    now = {"left": left.name, "right": right.name, **size.settings}
    offered = [each for family in _families() for each in family]
    partners = [each for each in offered if each.family == left.family and each is not left]
    lefts = (Choice(each.title, {**now, "left": each.name}, each is left, each.family) for each in offered)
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
)

"""Compare: any two algorithms of a family."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations

from .... import bench, explore
from ....analysis.report import Report
from ....bench.suite import BLOCK
from ....core.markup import element
from ....explore import words
from ....figures.summary import panels
from ....kernels import CATALOGUE, Algorithm
from .. import markup
from ..markup import Choice, heading, prose
from ..pairing import Pairing
from ..record import Job, Machine, Made, Page
from ..sizes import Size, compared, size_menus

OPENING = ("interleaved-divergent", "sequential")
TIMED_N = 2**22
FURTHER = "The app compares them at any size, type and operation, and times them on your GPU."


@dataclass(frozen=True)
class Side:
    algorithm: Algorithm
    report: Report
    timed: bench.Timed | None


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
    sides = {
        name: Side(CATALOGUE[name], report, _timed(CATALOGUE[name], machine))
        for name, report in zip(names, reports, strict=True)
    }
    for left, right in sorted(permutations(names, 2), key=lambda pair: pair != OPENING):
        settings = {**sides[left].report.trace.settings, **size.settings, "left": left, "right": right}
        made.show(settings, *_view(sides[left], sides[right], size, pairing))
    return made


def _timed(algorithm: Algorithm, machine: Machine) -> bench.Timed | None:
    timed = bench.time_of(
        algorithm.name, TIMED_N, BLOCK, op=algorithm.problem or "sum", backend=machine.backend
    )
    return timed and replace(timed, origin=timed.origin.recorded)


def _view(left: Side, right: Side, size: Size, pairing: Pairing) -> Iterator[str]:
    sides = {side.algorithm.title: side for side in (left, right)}
    title = " beside ".join(sides)
    yield markup.titled(title)
    yield _controls(left.algorithm, right.algorithm, size)
    yield markup.picture("player", title, str(size), pairing.player_html([left.report, right.report]))
    yield markup.columns(
        *(
            prose(f"**{name}.** {side.algorithm.summary}")
            + (panels.findings_html(side.report, "player") if side.report.findings else "")
            for name, side in sides.items()
        )
    )
    yield heading("What each one costs") + prose(words.COSTS, "site-quiet")
    yield panels.costs_html({name: side.report for name, side in sides.items()})
    yield heading("Measured times")
    yield element("div", "", panels.times_html({name: side.timed for name, side in sides.items()}))
    yield heading("What differs in the source")
    titles = left.algorithm.title, right.algorithm.title
    yield panels.difference_html(left.report.trace.source, right.report.trace.source, titles=titles)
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
    "Two algorithms step together on the same data, with what each costs and where their code differs.",
    _jobs,
    ("left", "right", "n", "block", "dtype", "op", "data", "seed"),
)

"""Which runs of a lesson the site has: every fault and fix under each schedule, and what it says to try."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any

from ....analysis.report import Report
from ....backends.model.schedule import SCHEDULES, Schedule
from ....core.data.counts import parse_count
from ....core.trace.data import Origin
from ....figures.charts.histogram import Runs
from ... import lessons
from ...layouts.lesson import order_matters
from ...layouts.parts import Settings
from ...lessons import Case, Lesson, Variant, lesson_named, words
from ...lessons.recordings import recordings
from ...lessons.running import beside
from ..record import Machine


@dataclass(frozen=True, eq=False)
class Pair:
    cases: tuple[Case, Case]
    order: Schedule | None
    """None is the GPU's own."""
    fault: Report
    fix: Report

    @property
    def problem(self) -> Settings:
        """Its settings, all but the order."""
        fault, fix = self.cases
        names = {"lesson": fault.lesson.name, "stage": "reveal", "fault": fault.variant.name}
        return names | {"fix": fix.variant.name, "n": fault.n, "block": fault.block, "data": fault.data}

    @property
    def settings(self) -> Settings:
        order: Settings = {"schedule": self.order.name, "seed": self.order.seed} if self.order else {}
        return {**self.problem, "schedule": words.ON_GPU, **order}

    @property
    def size(self) -> tuple[int, int]:
        return self.cases[0].n, self.cases[0].block

    @property
    def titles(self) -> tuple[str, str]:
        return self.cases[0].title, self.cases[1].title

    def on_a_gpu(self) -> list[Runs | None]:
        """For the fault and the fix: this machine's runs, or else those that ship with the package."""
        found: list[Runs | None] = []
        for case, report in zip(self.cases, (self.fault, self.fix), strict=True):
            if self.order is None and (runs := Runs.of(report)):
                origin = Origin("recording", runs.outcome.device, report.trace.origin.date)
                found.append(replace(runs, origin=origin))
            elif (shipped := recordings()) and (outcome := shipped.of(case)):
                found.append(Runs(report, outcome, shipped.origin))
            else:
                found.append(None)
        return found


def run_pairs(lesson: Lesson, machine: Machine) -> list[Pair]:
    """The first is the one that the lesson opens with."""
    own = None if machine.gpu else Schedule(lesson.schedule)
    run, pairs = _Runner(lesson, machine), []
    for fault, fix in product(lesson.faults, lesson.fixes):
        pairs.append(first := run.pair(fault, fix, own))
        reseeded = order_matters(lesson, first.fault) and fix == lesson.fixes[0]
        seeds = dict.fromkeys((0, *lesson.seeds)) if reseeded else [0]
        orders = [Schedule(name, seed) for name in SCHEDULES for seed in (seeds if name == "random" else [0])]
        pairs += [run.pair(fault, fix, order) for order in orders if order != own]
    opening = partial(run.pair, lesson.faults[0], lesson.fixes[0])
    tried = re.findall(r"[\w-]+", lesson.experiment)
    pairs += [opening(own, data=name) for name in lesson.data[1:] if name in tried]
    pairs += [opening(own, n=n, block=block) for n, block in lesson.sizes.tried]
    # These are large, and there for what a GPU does with them. Any other order takes the model long.
    pairs += [opening(own and Schedule(), n=n, block=block) for n, block in lesson.sizes.also_recorded]
    return _sharing_reports(pairs)


def live_pair(settings: Mapping[str, str], progress: Callable[[float], None]) -> Pair:
    """The pair at the settings of an address, on the CPU model. A missing setting is the lesson's own."""
    lesson = lesson_named(settings.get("lesson", ""))
    problem: dict[str, Any] = {
        name: parse_count(settings[name]) for name in ("n", "block") if name in settings
    }
    problem["data"] = settings.get("data")
    fault = Case.of(lesson.name, variant=settings.get("fault"), **problem)
    fix = Case.of(lesson.name, fixed=True, variant=settings.get("fix"), **problem)
    schedule = settings.get("schedule", words.ON_GPU)
    schedule = lesson.schedule if schedule == words.ON_GPU else schedule
    order = Schedule(schedule, parse_count(settings.get("seed", "0")) if schedule == "random" else 0)
    return _Runner(lesson, Machine("model"), progress).run(fault.variant, fix.variant, order, **problem)


def _sharing_reports(pairs: list[Pair]) -> list[Pair]:
    """A schedule changes nothing in most runs. One report, which names them all, then stands for several."""
    alike: dict[tuple[Case, str], list[Report]] = {}
    for pair in pairs:
        for case, report in zip(pair.cases, (pair.fault, pair.fix), strict=True):
            alike.setdefault((case, _what_is_shown(report)), []).append(report)
    shared: dict[Report, Report] = {}
    for first, *others in alike.values():
        one = first
        if others and "schedule" in first.trace.settings:
            schedules = dict.fromkeys(str(each.trace.settings["schedule"]) for each in (first, *others))
            settings = {**first.trace.settings, "schedule": " or ".join(schedules)}
            one = replace(first, trace=replace(first.trace, settings=settings))
        shared |= dict.fromkeys((first, *others), one)
    return [replace(pair, fault=shared[pair.fault], fix=shared[pair.fix]) for pair in pairs]


def _what_is_shown(report: Report) -> str:
    """A story numbers its values in the order of the events, so two that show the same need not be equal."""
    trace, values = report.trace, report.story.values
    steps = [
        (
            step.caption,
            [values[held].number if held >= 0 else "" for held in step.cells.tolist()],
            [(read.kind, read.thread, read.slot, read.writer) for read in step.odd_reads],
            step.moves.thread[step.moves.lost].tolist(),
            step.queues,
        )
        for step in report.story.steps
    ]
    return repr((trace.origin, trace.gpu, trace.shown, report.result, report.findings, steps))


class _Runner:
    def __init__(
        self, lesson: Lesson, machine: Machine, progress: Callable[[float], None] | None = None
    ) -> None:
        self.lesson, self.backend, self.progress = lesson, machine.backend, progress
        self.fault = cache(lessons.lesson)  # it stands beside each of its fixes

    def pair(self, faulty: Variant, fixed: Variant, order: Schedule | None, **problem: Any) -> Pair:
        """The runs, labelled as recordings."""
        ran = self.run(faulty, fixed, order, **problem)
        return replace(ran, fault=ran.fault.recorded, fix=ran.fix.recorded)

    def run(self, faulty: Variant, fixed: Variant, order: Schedule | None, **problem: Any) -> Pair:
        name = self.lesson.name
        how = {
            "name": name,
            **problem,
            "backend": "model" if order else self.backend,
            "progress": self.progress,
        }
        how |= {"schedule": order.name, "seed": order.seed} if order else {}
        fault = self.fault(**how, variant=faulty.name, show_block=None if self.lesson.has_bug else 0)
        fix = beside(fault.trace.shown, **how, variant=fixed.name)
        cases = Case.of(name, variant=faulty.name, **problem), Case.of(name, variant=fixed.name, **problem)
        return Pair(cases, order, fault, fix)

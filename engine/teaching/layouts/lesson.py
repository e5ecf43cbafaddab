"""One lesson of the clinic: first its question, and then the fault beside its fix."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...analysis.report import Report
from ...analysis.timings.tables import size_text
from ...backends.model.schedule import Schedule
from ...core.markup import element
from ...core.problems.reference import Result
from ...figures.charts.float_order import error_figure
from ...figures.charts.histogram import Runs, answer_label
from ...figures.charts.race import first_race, race_figure
from ...figures.summary import panels
from ...figures.summary.limits import bar_html
from ..lessons import LESSONS, Case, Lesson, guesses, rounding, timing, words
from ..lessons.recordings import recordings
from .gpu_runs import gpu_runs_layout
from .limits import limits_layout
from .parts import Chart, Columns, Heading, Links, PageLink, Panel, Part, Player, Prose, Slot, Tabs, Text

SIDES = ("fault", "fix")
_TIMED = f"{size_text(timing.TIMED_N)} values in blocks of {timing.TIMED_BLOCK} threads"
_REVEAL = {"stage": "reveal"}


def question_layout(case: Case, opening: str) -> Iterator[Part]:
    """`opening` says where it runs: "We will run it on this GPU". The slot "seen" is for a reminder."""
    lesson = case.lesson
    offered = enumerate(guesses.offered(lesson.guesses))
    asking: list[Part] = [
        Text(lesson.complaint, "quote"),
        Prose(f"{opening}, {words.question(case)}"),
        Slot("seen"),
        Links("guesses", [PageLink(guess.text, _REVEAL, guess=index) for index, guess in offered], "rows"),
        Links("skip", [PageLink("Skip, and show me", _REVEAL)], "quiet"),
    ]
    yield Columns([[Panel(panels.listing_html(lesson.source(case.variant)))], asking], widths=(3, 2))


def answer_layout(cases: tuple[Case, Case], fault: Report, fix: Report, about: str = "") -> Iterator[Part]:
    """The slots "rounding", "schedules" and "gpu" are for the layouts below, which need more runs."""
    lesson, titles = cases[0].lesson, (cases[0].title, cases[1].title)
    cause, cure = words.headings(lesson)
    yield Player((fault, fix), lesson.title, about, titles, "finding", lesson.overlay)
    yield Text(words.remarks(lesson, fault), "quiet")
    yield Slot("picture")

    yield Heading(cause)
    yield _cause(cases[0], fault)
    if lesson.topic == "speed":
        yield from _limits(cases)

    yield Heading(cure)
    yield Prose(lesson.cure)
    yield from _about_variant(cases[1], fix)
    difference = Panel(panels.difference_html(fault.trace.source, fix.trace.source, titles=titles))
    in_cuda: list[Part] = [
        Text(f"{lesson.fixes[0].title}, in CUDA C++.", "quiet"),
        Panel(panels.listing_html(lesson.cuda_fix, "cuda")),
    ]
    yield Tabs({"Numba: the difference": [difference], "CUDA C++": in_cuda})

    yield Heading("On a real GPU")
    yield Prose(lesson.today)
    if lesson.topic == "speed":
        yield from _recorded_times(cases)
    yield Slot("gpu")

    following = _following(lesson)
    yield Links("next", [PageLink(f"Next: {following.title}", {"lesson": following.name})])


def order_matters(lesson: Lesson, fault: Report) -> bool:
    return lesson.topic == "rounding" or first_race(fault) is not None


def schedules_layout(
    fault: Report, answers: Mapping[Schedule, Result], current: Schedule | None = None
) -> Iterator[Part]:
    """The faulty kernel's answer in each order of threads. A click plays that order."""
    yield Prose(words.BY_SCHEDULE)
    links = [
        PageLink(
            words.order_title(order),
            {"schedule": order.name, "seed": order.seed},
            answer=(answer_label(fault, result), bool(fault.judge(result).correct)),
            current=order == current,
        )
        for order, result in answers.items()
    ]
    yield Links("schedules", links, target="player")


def rounding_layout(lesson: Lesson, name: str, survey: rounding.RoundingSurvey) -> Iterator[Part]:
    draw = partial(error_figure, survey.sizes, survey.errors, survey.origin, rounding.METHOD)
    yield Chart(name, lesson.title, draw)


def gpu_layout(titles: Sequence[str], runs: Sequence[Runs | None]) -> Iterator[Part]:
    """What a GPU did with the fault and with the fix."""
    columns = [
        [
            Text(title, "quiet"),
            *(gpu_runs_layout(each, f"runs-{side}", title) if each else [Text(words.NOT_RUN)]),
        ]
        for side, title, each in zip(SIDES, titles, runs, strict=True)
    ]
    yield Columns(columns, boxed=True)


def _cause(case: Case, fault: Report) -> Columns:
    """The findings stand under the words if there is a chart, and beside them if there is none."""
    lesson, findings = case.lesson, Panel(panels.findings_html(fault, "player"))
    told: list[Part] = [Prose(lesson.cause), *_about_variant(case, fault)]
    told += [Prose(f"**Try this.** {lesson.experiment}"), Slot("experiment")]
    if lesson.topic == "speed":
        return Columns([told])
    if lesson.topic == "rounding":
        return Columns([[*told, Slot("schedules"), findings], [Slot("rounding")]])
    if race := first_race(fault):
        chart = Chart("race", lesson.title, partial(race_figure, fault, race))
        return Columns([[*told, findings], [chart, Slot("schedules")]])
    return Columns([told, [findings]])


def _limits(cases: tuple[Case, Case]) -> Iterator[Part]:
    estimates = {case.title: timing.estimate_of(timing.at_full_size(case)) for case in cases}
    yield from limits_layout(estimates, _TIMED)


def _recorded_times(cases: tuple[Case, Case]) -> Iterator[Part]:
    if not (recorded := recordings()):
        return
    times = {case.title: time for case in cases if (time := recorded.time_of(timing.at_full_size(case)))}
    if times:
        bars = (bar_html(title, time, max(times.values()), "chosen") for title, time in times.items())
        yield Panel(element("div", "rl-limits", element("div", "rl-time-bars", *bars)))
        yield Text(f"{recorded.origin.label}. These are measured times for {_TIMED}.", "quiet")


def _about_variant(case: Case, report: Report) -> Iterator[Part]:
    if text := " ".join(filter(None, [case.variant.remark, *report.notes])):
        yield Text(text, lead=f"{case.variant.title}.")


def _following(lesson: Lesson) -> Lesson:
    names = list(LESSONS)
    return LESSONS[names[(names.index(lesson.name) + 1) % len(names)]]

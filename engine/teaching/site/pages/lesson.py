"""One lesson of the clinic: the question, and then the fault beside its fix."""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache, partial
from html import escape

from ....analysis.report import Report
from ....core.markup import element, tag
from ....figures.charts.float_order import error_figure
from ....figures.charts.histogram import Runs, answer_label, histogram_figure
from ....figures.charts.race import first_race, race_figure
from ....figures.summary import panels
from ...lessons import LESSONS, Lesson, guesses, rounding, words
from ...lessons.recordings import recordings
from .. import markup
from ..markup import Choice, heading, link, note, prose
from ..pairing import Pairing
from ..record import Machine, Made
from .lesson_runs import Pair, run_pairs

FURTHER = "The app runs this lesson at other sizes, data and seeds, and finds such faults in your own kernel."
NO_PICTURE = " The GPU gave no picture of the fault, so this one is the CPU model's."
ELSEWHERE = "For a setting that the menus lack, [get the app](index.html#app)."


def make(name: str, machine: Machine) -> Made:
    made = Made()
    views = _Views(LESSONS[name], machine, made)
    made.show({"lesson": name, "stage": "predict"}, *views.question())
    for pair in views.pairs:
        made.show(pair.settings, *views.answer(pair))
    return made


class _Views:
    def __init__(self, lesson: Lesson, machine: Machine, made: Made) -> None:
        self.lesson, self.machine, self.pairs = lesson, machine, run_pairs(lesson, machine)
        titles: dict[tuple[int, int], dict[Report, str]] = {}
        for pair in self.pairs:
            titles.setdefault(pair.size, {}).update(zip((pair.fault, pair.fix), pair.titles, strict=True))
        self.pairings = {size: Pairing(made, each) for size, each in titles.items()}
        self._cause_chart = cache(self._draw_cause)

    def question(self) -> Iterator[str]:
        lesson, opening = self.lesson, self.pairs[0]
        case = opening.cases[0]
        where = words.on_model(opening.order.name) if opening.order else f"the {self.machine.gpu}"
        choices = (
            link("site-row", opening.settings, escape(guess.text), data_guess=str(index))
            for index, guess in enumerate(guesses.offered(lesson.guesses))
        )
        yield self._heading()
        yield markup.columns(
            panels.listing_html(lesson.source(case.variant)),
            tag("blockquote", "", lesson.complaint)
            + prose(f"It was run on {where}, {words.question(case)}")
            + element("nav", "site-rows", *choices, aria_label="Your prediction")
            + link("", opening.settings, "Skip, and show me"),
        )

    def answer(self, pair: Pair) -> Iterator[str]:
        lesson, fault, fix, titles = self.lesson, pair.fault, pair.fix, pair.titles
        cause, cure = words.headings(lesson)
        yield self._heading(*self._verdicts(pair), tag("q", "site-quiet", lesson.complaint))
        yield markup.controls(*self._controls(pair))
        player = self.pairings[pair.size].player_html([fault, fix])
        about = f"{pair.cases[0].n:,} values ({pair.cases[0].data}) · schedule: {self._order_title(pair)}"
        yield markup.picture("player", lesson.title, about, player)
        yield note(
            words.remarks(lesson, fault) + NO_PICTURE * (not pair.order and not fault.trace.origin.device)
        )

        yield heading(cause)
        told = prose(lesson.cause) + self._about_variant(pair, 0)
        told += prose(f"**Try this.** {lesson.experiment}") + prose(ELSEWHERE, "site-quiet")
        findings, drawn = panels.findings_html(fault, "player"), self._cause_chart(fault)
        if drawn:
            yield markup.columns(told + findings, drawn + self._schedules(pair))
        else:
            yield markup.columns(told, findings)

        yield heading(cure) + prose(lesson.cure) + self._about_variant(pair, 1)
        yield panels.difference_html(fault.trace.source, fix.trace.source, titles=titles)
        yield markup.folded(
            f"{lesson.fixes[0].title}, in CUDA C++", panels.listing_html(lesson.cuda_fix, "cuda")
        )

        yield heading("On a real GPU") + prose(lesson.today)
        yield _on_a_gpu(self._orders(pair)[0])

        names = list(LESSONS)
        following = LESSONS[names[(names.index(lesson.name) + 1) % len(names)]]
        yield link(
            "site-button primary site-next", {"lesson": following.name}, escape(f"Next: {following.title} →")
        )
        yield markup.further(FURTHER, f"reduction-lab lesson {lesson.name}")

    def _heading(self, *beside: str) -> str:
        back = link("site-button", {}, "← Symptoms")
        return element("div", "site-heading", back, tag("h1", "", self.lesson.title), *beside)

    def _verdicts(self, pair: Pair) -> Iterator[str]:
        """Hidden, until the reader arrives by that guess. The question is about the first pair only."""
        options = self.lesson.guesses
        for index, guess in enumerate(guesses.offered(options) if pair is self.pairs[0] else ()):
            right = guesses.came_true(guess, options, pair.fault)
            verdict, reason = words.judgement(
                guess.phrase, guesses.outcome(options, pair.fault).phrase, right
            )
            text = prose(f"**{verdict}** {reason}", "right" if right else "missed")
            yield element("div", "site-verdict", text, data_verdict=str(index), hidden="hidden")

    def _orders(self, pair: Pair) -> list[Pair]:
        return [each for each in self.pairs if each.problem == pair.problem]

    def _order_title(self, pair: Pair) -> str:
        return words.order_title(pair.order) if pair.order else f"The GPU's own ({self.machine.gpu})"

    def _controls(self, pair: Pair) -> Iterator[str]:
        lesson, now = self.lesson, pair.settings
        sides = (words.fault_label(lesson), "fault", lesson.faults), ("Fix", "fix", lesson.fixes)
        for label, side, variants in sides:
            if len(variants) > 1:
                yield markup.setting_menu(label, side, {each.name: each.title for each in variants}, now)
        sizes = (
            Choice(f"{n:,} in blocks of {block}", {**now, "n": n, "block": block}, (n, block) == pair.size)
            for n, block in sorted(self.pairings)
        )
        yield markup.menu("Array size and block size", "n block", sizes)
        patterns = [each.cases[0].data for each in self.pairs]
        yield markup.setting_menu("Data", "data", {name: name for name in patterns}, now)
        orders = {self._order_title(each): each for each in self.pairs}
        schedules = (
            Choice(title, {**each.settings, **pair.problem}, each.order == pair.order)
            for title, each in sorted(orders.items())
        )
        yield markup.menu("Schedule", "schedule seed", schedules)

    @staticmethod
    def _about_variant(pair: Pair, side: int) -> str:
        variant, report = pair.cases[side].variant, (pair.fault, pair.fix)[side]
        text = " ".join(filter(None, [variant.remark, *report.notes]))
        return element("p", "", tag("b", "", f"{variant.title}. "), escape(text)) if text else ""

    def _draw_cause(self, fault: Report) -> str:
        if not self.lesson.has_bug:
            return self._rounding_chart
        race = first_race(fault)
        return markup.chart("race", self.lesson.title, partial(race_figure, fault, race)) if race else ""

    @cached_property
    def _rounding_chart(self) -> str:
        shipped = None if self.machine.gpu else recordings()
        survey = shipped.rounding if shipped else rounding.survey(self.machine.backend)
        draw = partial(error_figure, survey.sizes, survey.errors, survey.origin.recorded, rounding.METHOD)
        return markup.chart("rounding", self.lesson.title, draw)

    def _schedules(self, pair: Pair) -> str:
        orders = sorted((each for each in self._orders(pair) if each.order), key=self._order_title)
        buttons = (
            link(
                "site-button",
                each.settings,
                escape(f"{self._order_title(each)}: "),
                tag("b", "", answer_label(each.fault, each.fault.result)),
                tag("span", "right", " ✓") if each.fault.correct else tag("span", "missed", " ✗"),
                place="player",
                aria_current=each is pair and "true",
            )
            for each in orders
        )
        return prose(words.BY_SCHEDULE) + element("nav", "site-buttons", *buttons) if len(orders) > 1 else ""


@lru_cache(maxsize=1)
def _on_a_gpu(pair: Pair) -> str:
    """A GPU takes no schedule, so the views of all the schedules share this."""
    return markup.columns(*map(_gpu_runs, ("fault", "fix"), pair.titles, pair.on_a_gpu()))


def _gpu_runs(side: str, title: str, runs: Runs | None) -> str:
    if runs is None:
        shown = tag("p", "", words.NOT_RUN)
    elif runs.outcome.error:
        shown = (
            tag("b", "", runs.headline) + note(runs.origin.label) + tag("p", "site-error", runs.outcome.error)
        )
    else:
        shown = markup.chart(f"runs-{side}", title, partial(histogram_figure, runs))
    why = tag("p", "", runs.explanation) if runs and runs.explanation else ""
    return element("section", "site-box", note(title), shown, why)

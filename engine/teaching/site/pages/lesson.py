"""One lesson of the clinic: the question, and then the fault beside its fix."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ....analysis.report import Report
from ....backends.model.schedule import SCHEDULES
from ....core.markup import element, tag
from ...layouts import lesson as layouts
from ...lessons import LESSONS, Variant, guesses, rounding, words
from ...lessons.recordings import recordings
from .. import live_controls as live
from .. import markup
from ..markup import SelectOption, link, note, prose
from ..pairing import Pairing
from ..record import Machine, Made
from ..render import HtmlRenderer
from .lesson_runs import Pair, run_pairs

FURTHER = "The app runs this lesson at other sizes, data and seeds, and finds such faults in your own kernel."
FURTHER_LIVE = "The app runs this lesson on your GPU, and finds such faults in a kernel that you paste."
NO_PICTURE = "The GPU could not finish the faulty kernel, so this picture comes from the CPU model."
ELSEWHERE = "To try a setting that is not in the menus, [get the app](index.html#app)."


def make(name: str, machine: Machine) -> Made:
    made = Made()
    views = Views(run_pairs(LESSONS[name], machine), machine, HtmlRenderer(), made)
    made.show({"lesson": name, "stage": "predict"}, *views.question())
    for pair in views.pairs:
        made.show(pair.settings, *views.answer(pair))
    return made


class Views:
    """The views of some pairs of one lesson. With `made`, their runs are stored in files of their own."""

    def __init__(
        self, pairs: list[Pair], machine: Machine, renderer: HtmlRenderer, made: Made | None = None
    ) -> None:
        self.lesson, self.machine, self.pairs = pairs[0].cases[0].lesson, machine, pairs
        titles: dict[tuple[int, int], dict[Report, str]] = {}
        for pair in self.pairs:
            titles.setdefault(pair.size, {}).update(zip((pair.fault, pair.fix), pair.titles, strict=True))
        self.pairings = {size: Pairing(made, each) for size, each in titles.items()} if made else {}
        self.renderer = renderer

    def question(self) -> Iterator[str]:
        opening = self.pairs[0]
        where = words.on_model(opening.order.name) if opening.order else f"the {self.machine.gpu}"
        yield self._heading()
        yield HtmlRenderer(opening.settings).html(
            layouts.question_layout(opening.cases[0], f"It was run on {where}")
        )

    def answer(self, pair: Pair) -> Iterator[str]:
        lesson, fault = self.lesson, pair.fault
        renderer = replace(self.renderer, now=pair.settings, pairing=self.pairings.get(pair.size))
        # A GPU takes no schedule, so the views of all the schedules show the same runs on it.
        first = self._orders(pair)[0]
        slots = {
            "picture": "" if pair.order or fault.trace.origin.device else note(NO_PICTURE),
            "experiment": "" if self.machine.live else prose(ELSEWHERE, "site-quiet"),
            "rounding": self._rounding_chart if lesson.topic == "rounding" else "",
            "schedules": self._schedules(pair, renderer),
            "gpu": renderer.html(layouts.gpu_layout(first.titles, first.on_a_gpu())),
        }
        about = f"{pair.cases[0].n:,} values ({pair.cases[0].data}) · schedule: {self._order_title(pair)}"
        yield self._heading(*self._verdicts(pair), tag("q", "site-quiet", lesson.complaint))
        yield markup.controls(*(self._live_controls(pair) if self.machine.live else self._controls(pair)))
        yield replace(renderer, slots=slots).html(layouts.answer_layout(pair.cases, fault, pair.fix, about))
        yield markup.further(
            FURTHER_LIVE if self.machine.live else FURTHER, f"reduction-lab lesson {lesson.name}"
        )

    def _heading(self, *beside: str) -> str:
        back = link("site-button", {}, "← Symptoms")
        return element("div", "site-heading", back, tag("h1", "", self.lesson.title), *beside)

    def _verdicts(self, pair: Pair) -> Iterator[str]:
        """For the opening pair, a verdict on each guess. It is hidden until the reader makes that guess."""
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
        now = pair.settings
        for label, side, variants in self._sides():
            yield markup.setting_menu(label, side, {each.name: each.title for each in variants}, now)
        sizes = (
            SelectOption(
                f"{n:,} in blocks of {block}", {**now, "n": n, "block": block}, (n, block) == pair.size
            )
            for n, block in sorted(self.pairings)
        )
        yield markup.menu("Array size and block size", "n block", sizes)
        patterns = [each.cases[0].data for each in self.pairs]
        yield markup.setting_menu("Data", "data", {name: name for name in patterns}, now)
        orders = {self._order_title(each): each for each in self.pairs}
        schedules = (
            SelectOption(title, {**each.settings, **pair.problem}, each.order == pair.order)
            for title, each in sorted(orders.items())
        )
        yield markup.menu("Schedule", "schedule seed", schedules)

    def _live_controls(self, pair: Pair) -> Iterator[str]:
        lesson, now = self.lesson, dict(pair.settings)
        for label, side, variants in self._sides():
            yield live.menu(label, side, {each.name: each.title for each in variants}, now)
        if not lesson.sizes.one_block:
            yield live.field("Array size", "n", now, hint=f"From 2 to {lesson.sizes.most:,}.")
        blocks = {block: str(block) for block in lesson.sizes.blocks}
        yield live.menu("Block size", "block", blocks, now, resets="n" if lesson.sizes.one_block else "")
        yield live.menu("Data", "data", {name: name for name in lesson.data}, now)
        orders = {name: words.SCHEDULE_TITLES[name] for name in SCHEDULES}
        recorded = {} if pair.order else {words.ON_GPU: self._order_title(pair)}
        yield live.menu("Schedule", "schedule", recorded | orders, now, resets="seed")
        yield live.field("Seed", "seed", now if now["schedule"] == "random" else {})

    def _sides(self) -> list[tuple[str, str, tuple[Variant, ...]]]:
        """The label, the setting and the variants of each side that has a choice."""
        lesson = self.lesson
        sides = (words.fault_label(lesson), "fault", lesson.faults), ("Fix", "fix", lesson.fixes)
        return [side for side in sides if len(side[2]) > 1]

    @cached_property
    def _rounding_chart(self) -> str:
        shipped = None if self.machine.gpu else recordings()
        survey = shipped.rounding if shipped else rounding.survey(self.machine.backend)
        survey = replace(survey, origin=survey.origin.recorded)
        return self.renderer.html(layouts.rounding_layout(self.lesson, "rounding", survey))

    def _schedules(self, pair: Pair, renderer: HtmlRenderer) -> str:
        orders = sorted(self._orders(pair), key=self._order_title)
        answers = {each.order: each.fault.result for each in orders if each.order}
        return (
            renderer.html(layouts.schedules_layout(pair.fault, answers, pair.order))
            if len(answers) > 1
            else ""
        )

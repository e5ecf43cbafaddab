"""The parts of a lesson's page, in the order in which they appear."""

import uuid

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.charts.float_order import error_figure
from reduction_lab.engine.figures.charts.histogram import Runs, answer_label
from reduction_lab.engine.figures.charts.race import first_race, race_figure
from reduction_lab.engine.teaching.lessons import Case, guesses, words
from reduction_lab.engine.teaching.lessons.recordings import COMMAND, recordings
from reduction_lab.engine.teaching.lessons.rounding import METHOD, survey
from reduction_lab.engine.teaching.lessons.running import REPEATS, answers_by_schedule

from ..frame.theme import current_theme
from ..jobs import compute
from ..panels import source_difference, source_listing
from ..pictures.small_chart import small_chart
from ..runs import gpu_runs
from ..text import plain
from .settings import Settings

SIDES = ("fault", "fix")


def question(settings: Settings) -> None:
    lesson, case, schedule = settings.lesson, settings.case("fault"), settings["schedule"]
    code, ask = st.columns((3, 2), gap="medium")
    with code:
        source_listing(lesson.source(case.variant))
    with ask:
        st.container(key="lesson-complaint").markdown(f"> {plain(lesson.complaint)}")
        where = "this GPU" if schedule == words.ON_GPU else words.on_model(schedule)
        st.markdown(f"We will run it on {where}, {words.question(case)}")
        if settings.asked in _predictions():
            st.caption("You have seen this run, so a new choice is not a prediction.")
        with st.container(key="lesson-guesses", gap="xsmall"):
            for index, guess in enumerate(guesses.offered(lesson.guesses)):
                made = {"stage": "reveal", "guess": (index, settings.asked)}
                st.button(guess.text, on_click=settings.choose, kwargs=made, width="stretch")
        skip = {"stage": "reveal"}
        st.button(
            "Skip, and show me",
            type="tertiary",
            icon=":material/skip_next:",
            on_click=settings.choose,
            kwargs=skip,
        )


def prediction(place: DeltaGenerator, settings: Settings, fault: Report) -> None:
    """Judged by the run, at the settings that the reader was asked about, and only when it is first seen."""
    index, asked = st.session_state.get(settings.link.key("guess"), (None, None))
    index = index if asked == settings.asked else None
    predicted = _predictions().setdefault(settings.asked, index)
    if index is None:
        place.caption(f"“{plain(settings.lesson.complaint)}”")
        return
    options = settings.lesson.guesses
    guess, outcome = guesses.offered(options)[index], guesses.outcome(options, fault)
    if index != predicted:
        first = (
            "" if predicted is None else f"You first said: *{guesses.offered(options)[predicted].phrase}*. "
        )
        place.markdown(
            f"{first}After seeing the run, you chose: *{guess.phrase}*. The run says: **{outcome.phrase}**."
        )
    else:
        right = guesses.came_true(guess, options, fault)
        verdict, reason = words.judgement(guess.phrase, outcome.phrase, right)
        place.markdown(f":{'green' if right else 'orange'}[**{verdict}**] {reason}")


def _predictions() -> dict[str, int | None]:
    """For each run that the reader has seen, the guess that stood then. It outlasts a change of lesson."""
    return st.session_state.setdefault("lesson-predictions", {})


def remarks(settings: Settings, fault: Report) -> None:
    if text := words.remarks(settings.lesson, fault):
        st.caption(plain(text))


def about_variant(settings: Settings, side: str, report: Report) -> None:
    variant = settings.case(side).variant
    if text := " ".join(filter(None, [variant.remark, *report.notes])):
        st.markdown(f"**{variant.title}.** {plain(text)}")


def schedules(settings: Settings, fault: Report) -> None:
    """The faulty kernel's answer in every order, where that can matter. A click plays that order."""
    if settings.lesson.has_bug and not first_race(fault):
        return
    st.markdown(words.BY_SCHEDULE)
    answers = compute(answers_by_schedule, doing="Trying each schedule", **settings.problem("fault"))
    with st.container(horizontal=True, gap="xsmall"):
        for order, result in answers.items():
            mark = ":green[✓]" if fault.judge(result).correct else ":red[✗]"
            st.button(
                f"{words.order_title(order)}: **{answer_label(fault, result)}** {mark}",
                on_click=settings.choose,
                kwargs={"schedule": order.name, "seed": order.seed},
            )


def race(fault: Report) -> bool:
    """Whether there is one to draw."""
    if finding := first_race(fault):
        small_chart(race_figure(fault, finding, current_theme()), key="race", export=True)
    return finding is not None


def rounding(settings: Settings) -> bool:
    surveys = {"Run here": compute(survey, doing="Summing in each order")}
    if not settings.has_gpu and (recorded := recordings()):
        surveys[f"Recorded on a GPU, up to n = {recorded.rounding.sizes[-1]:,}"] = recorded.rounding
    for tab, each in zip(st.tabs(list(surveys)), surveys.values(), strict=True):
        with tab:
            figure = error_figure(each.sizes, each.errors, each.origin, METHOD, current_theme())
            small_chart(figure, key=f"rounding-{each.origin.kind}", export=True)
    return True


def sources(settings: Settings, fault: Report, fix: Report) -> None:
    numba, cpp = st.tabs(["Numba: the difference", "CUDA C++"])
    with numba:
        source_difference(fault.trace.source, fix.trace.source, titles=settings.titles)
    with cpp:
        st.caption(f"{settings.lesson.fixes[0].title}, in CUDA C++.")
        source_listing(settings.lesson.cuda_fix, "cuda")


def on_a_gpu(settings: Settings, fault: Report, fix: Report) -> None:
    if settings.has_gpu:
        again = {"again": uuid.uuid4().int}
        st.button(f"Run both {REPEATS} times again", on_click=settings.choose, kwargs=again)
        reports = settings.run_on_gpu(st.session_state.get(settings.link.key("again"), 0))
        _side_by_side(settings, [Runs.of(report) for report in reports])
        return
    if not (recorded := recordings()):
        st.info(
            f"There is no GPU here, and no recording of one. On a machine with a GPU, `{COMMAND}` makes one."
        )
        return
    outcomes = [recorded.of(settings.case(side)) for side in SIDES]
    if any(outcomes):
        pairs = zip((fault, fix), outcomes, strict=True)
        _side_by_side(
            settings, [Runs(report, each, recorded.origin) if each else None for report, each in pairs]
        )
    else:
        st.info("There is no GPU here, and no recording at these settings.")
    sizes, here = settings.lesson.sizes, settings.case("fault")
    with st.container(horizontal=True):
        for n, block in ((sizes.n, sizes.block), *sizes.also_recorded):
            other = Case.of(settings.lesson.name, variant=here.variant.name, n=n, block=block)
            if other != here and recorded.of(other):
                label = f"See the recording of {n:,} values in blocks of {block}"
                # One thread at a time takes the model long over a large run.
                slow = n > sizes.n and settings.lesson.schedule == "one-at-a-time"
                schedule = "random" if slow else settings.lesson.schedule
                chosen = {"n": n, "block": block, "data": other.data, "schedule": schedule}
                st.button(label, on_click=settings.choose, kwargs=chosen)


def _side_by_side(settings: Settings, runs: list[Runs | None]) -> None:
    for column, side, title, each in zip(
        st.columns(2, border=True), SIDES, settings.titles, runs, strict=True
    ):
        with column:
            st.caption(title)
            gpu_runs(each, key=f"runs-{side}")
            if each is None:
                st.markdown(words.NOT_RUN)

"""The reader's prediction in a lesson: asking for it, and judging it by the run."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.teaching.layouts.lesson import question_layout
from reduction_lab.engine.teaching.layouts.parts import PageLink
from reduction_lab.engine.teaching.lessons import guesses, words

from ..render import Renderer
from ..text import plain
from .settings import LessonSettings


def ask(settings: LessonSettings) -> None:
    schedule = settings["schedule"]
    where = "this GPU" if schedule == words.ON_GPU else words.on_model(schedule)
    renderer = Renderer(partial(_answer, settings))
    renderer.draw(question_layout(settings.case("fault"), f"We will run it on {where}"))
    if settings.asked in _predictions():
        renderer.slots["seen"].caption(
            "You have already seen this run, so a new choice does not count as a prediction."
        )


def _answer(settings: LessonSettings, chosen: PageLink) -> None:
    settings.link.choose(**chosen.settings)
    if chosen.guess is not None:
        settings.link.choose(guess=(chosen.guess, settings.asked))


def judge(place: DeltaGenerator, settings: LessonSettings, fault: Report) -> None:
    """A guess counts only at the settings that the reader was asked about, when the run is first seen."""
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
            f"{first}After seeing the run, you chose: *{guess.phrase}*. What happened: **{outcome.phrase}**."
        )
    else:
        right = guesses.came_true(guess, options, fault)
        verdict, reason = words.judgement(guess.phrase, outcome.phrase, right)
        place.markdown(f":{'green' if right else 'orange'}[**{verdict}**] {reason}")


def _predictions() -> dict[str, int | None]:
    """For each run that the reader has seen, the guess that stood then. It outlasts a change of lesson."""
    return st.session_state.setdefault("lesson-predictions", {})

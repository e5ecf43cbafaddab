"""Bug clinic: from a symptom to its cause, and the fault running beside its fix."""

from functools import partial

import streamlit as st

from reduction_lab.engine.teaching.layouts.lesson import answer_layout, order_matters
from reduction_lab.engine.teaching.lessons import LESSONS
from reduction_lab.pages.widgets.clinic import more_runs, navigation, predictions
from reduction_lab.pages.widgets.clinic.settings import LessonSettings
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.render import Renderer

link, name = navigation.arrive()
renderer = Renderer(partial(navigation.follow, link))
if not name:
    navigation.symptoms(link, renderer)
    st.stop()

lesson = LESSONS[name]
verdict = navigation.heading(link, lesson)
settings = LessonSettings.of(link, lesson)
if not settings.revealed:
    with link.reporting():
        predictions.ask(settings)
    st.stop()

controls = settings.controls()
with link.reporting():
    fault, fix = settings.run()
    link.check_step(max(len(fault.story.steps), len(fix.story.steps)))
predictions.judge(verdict, settings, fault)
with controls:
    export_menu((fault, fix), key="export", titles=settings.titles, player="player")
renderer.draw(answer_layout((settings.case("fault"), settings.case("fix")), fault, fix))
st.caption(f"In a terminal: `reduction-lab lesson {lesson.name}`")

# These come last, since they run the kernels many more times.
if lesson.topic == "rounding":
    with renderer.slots["rounding"]:
        renderer.draw(more_runs.rounding(settings))
with renderer.slots["gpu"]:
    more_runs.on_a_gpu(renderer, settings, fault, fix)
if order_matters(lesson, fault):
    with renderer.slots["schedules"]:
        renderer.draw(more_runs.schedules(settings, fault))

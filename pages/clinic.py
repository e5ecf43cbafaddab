"""Bug clinic: from a symptom to its cause, and the fault running beside its fix."""

import streamlit as st

from reduction_lab.engine.teaching.lessons import LESSONS
from reduction_lab.engine.teaching.lessons.words import headings
from reduction_lab.pages.widgets.clinic import navigation as lesson_entry
from reduction_lab.pages.widgets.clinic import sections as lesson_sections
from reduction_lab.pages.widgets.clinic.settings import Settings
from reduction_lab.pages.widgets.panels import findings_list
from reduction_lab.pages.widgets.pictures.export import export_menu
from reduction_lab.pages.widgets.pictures.player import paired_player

link, name = lesson_entry.arrive()
if not name:
    lesson_entry.symptoms(link)
    st.stop()

lesson = LESSONS[name]
verdict = lesson_entry.heading(link, lesson)
settings = Settings.of(link, lesson)
if not settings.revealed:
    with link.reporting():
        lesson_sections.question(settings)
    st.stop()

controls = settings.controls()
with link.reporting():
    fault, fix = settings.run()
    link.check_step(max(len(fault.story.steps), len(fix.story.steps)))
lesson_sections.prediction(verdict, settings, fault)
with controls:
    export_menu((fault, fix), key="export", titles=settings.titles, player="player")
paired_player(fault, fix, key="player", titles=settings.titles, start="finding", url_key="step")
lesson_sections.remarks(settings, fault)

cause, cure = headings(lesson)
st.subheader(cause, anchor=False)
words, picture = st.columns(2, gap="medium")
with words:
    st.markdown(lesson.cause)
    lesson_sections.about_variant(settings, "fault", fault)
    st.markdown(f"**Try this.** {lesson.experiment}")
with picture:
    drawn = lesson_sections.race(fault) if lesson.has_bug else lesson_sections.rounding(settings)
schedules = (picture if lesson.has_bug else words).container()
with words if drawn else picture:
    findings_list(fault, player="player")

st.subheader(cure, anchor=False)
st.markdown(lesson.cure)
lesson_sections.about_variant(settings, "fix", fix)
lesson_sections.sources(settings, fault, fix)

st.subheader("On a real GPU", anchor=False)
st.markdown(lesson.today)
lesson_sections.on_a_gpu(settings, fault, fix)
lesson_entry.onward(link, lesson)

# Last, since it runs the fault many times over.
with schedules:
    lesson_sections.schedules(settings, fault)

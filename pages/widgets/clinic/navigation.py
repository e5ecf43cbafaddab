"""Finding the way in the bug clinic: by symptom, by name, and from one lesson to the next."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.teaching.layouts import parts
from reduction_lab.engine.teaching.layouts.clinic import symptoms_layout
from reduction_lab.engine.teaching.lessons import LESSONS, SYMPTOMS, Lesson

from ..link import Link, control
from ..render import Renderer

PAGE = "clinic"
NO_LESSON = "the list of symptoms"
FIRST_SYMPTOM = next(iter(SYMPTOMS))


def arrive() -> tuple[Link, str]:
    """The page's link, and the name of the lesson that it opens: empty for the list of symptoms."""
    st.html(Path(__file__).with_name("lesson.css"))
    link, wanted = Link(PAGE), st.query_params.get("lesson", "")
    # The URL leads, so that the browser's Back button works; another lesson has other settings.
    if st.session_state.get(link.key("opened")) != wanted:
        link.start_afresh()
    name = st.session_state[link.choice("lesson", LESSONS, NO_LESSON)]
    link.choice("symptom", SYMPTOMS, FIRST_SYMPTOM)
    st.session_state[link.key("opened")] = wanted
    return link, name if name in LESSONS else ""


def _go(link: Link, lesson: str = "") -> None:
    symptom = st.session_state.get(link.key("symptom"), FIRST_SYMPTOM)
    st.query_params.from_dict({"symptom": symptom} | ({"lesson": lesson} if lesson else {}))


def follow(link: Link, chosen: parts.PageLink) -> None:
    """Opens another lesson, or changes the settings of this one."""
    if "lesson" in chosen.settings:
        _go(link, str(chosen.settings["lesson"]))
    else:
        link.choose(**chosen.settings)


def symptoms(link: Link, renderer: Renderer) -> None:
    with link.reporting(), st.container(key="clinic-entry"):
        renderer.draw(symptoms_layout(SYMPTOMS[st.session_state[link.key("symptom")]]))
    renderer.slots["symptoms"].radio(
        "Symptom",
        SYMPTOMS,
        format_func=lambda name: SYMPTOMS[name].complaint,
        **control(link.key("symptom")),
        label_visibility="collapsed",
        width="stretch",
    )
    link.publish()


def heading(link: Link, lesson: Lesson) -> DeltaGenerator:
    """Returns a place beside the title, for the outcome of the prediction."""
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-heading"):
        st.button("Symptoms", icon=":material/arrow_back:", on_click=_go, args=(link,))
        st.subheader(lesson.title, anchor=False, width="content")
        return st.container(key="lesson-verdict").empty()

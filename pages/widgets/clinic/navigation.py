"""Finding the way in the bug clinic: by symptom, by name, and from one lesson to the next."""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reduction_lab.engine.teaching.lessons import LESSONS, SYMPTOMS, Lesson, words

from ..link import Link, control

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


def symptoms(link: Link) -> None:
    with link.reporting():
        left, right = st.container(key="clinic-entry").columns((2, 3), gap="large")
    with left:
        st.subheader(words.ASKING, anchor=False)
        chosen = st.radio(
            "Symptom",
            SYMPTOMS,
            format_func=lambda name: SYMPTOMS[name].complaint,
            **control(link.key("symptom")),
            label_visibility="collapsed",
            width="stretch",
        )
        st.caption(words.METHOD)
    link.publish()
    with right:
        st.subheader("Possible causes", anchor=False)
        with st.container(key="lesson-causes", gap="xsmall"):
            for name, sign in SYMPTOMS[chosen].causes:
                label = f"**{LESSONS[name].title}**  \n{sign}"
                st.button(label, key=f"cause-{name}", on_click=_go, args=(link, name), width="stretch")
        st.info(f"**Then and now.** {SYMPTOMS[chosen].today}")
    with st.expander(f"All {len(LESSONS)} lessons"), st.container(horizontal=True):
        for name, lesson in LESSONS.items():
            st.button(lesson.title, key=f"open-{name}", on_click=_go, args=(link, name))


def heading(link: Link, lesson: Lesson) -> DeltaGenerator:
    """Returns a place beside the title, for the outcome of the prediction."""
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-heading"):
        st.button("Symptoms", icon=":material/arrow_back:", on_click=_go, args=(link,))
        st.subheader(lesson.title, anchor=False, width="content")
        return st.container(key="lesson-verdict").empty()


def onward(link: Link, lesson: Lesson) -> None:
    names = list(LESSONS)
    following = LESSONS[names[(names.index(lesson.name) + 1) % len(names)]]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.caption(f"In a terminal: `reduction-lab lesson {lesson.name}`", width="content")
        st.button(f"Next: {following.title}", on_click=_go, args=(link, following.name))

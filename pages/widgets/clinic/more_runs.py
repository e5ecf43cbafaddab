"""The sections of a lesson that need further runs: under each schedule, at many sizes, and on a GPU."""

import uuid
from collections.abc import Iterator

import streamlit as st

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.charts.histogram import Runs
from reduction_lab.engine.teaching.layouts.lesson import SIDES, gpu_layout, rounding_layout, schedules_layout
from reduction_lab.engine.teaching.layouts.parts import Part, Tabs
from reduction_lab.engine.teaching.lessons import Case
from reduction_lab.engine.teaching.lessons.recordings import COMMAND, recordings
from reduction_lab.engine.teaching.lessons.rounding import survey
from reduction_lab.engine.teaching.lessons.running import REPEATS, answers_by_schedule

from ..jobs import compute
from ..render import Renderer
from .settings import LessonSettings


def schedules(settings: LessonSettings, fault: Report) -> Iterator[Part]:
    answers = compute(answers_by_schedule, doing="Trying each schedule", **settings.problem("fault"))
    return schedules_layout(fault, answers)


def rounding(settings: LessonSettings) -> Iterator[Part]:
    surveys = {"Run here": compute(survey, doing="Summing in each order")}
    if not settings.has_gpu and (recorded := recordings()):
        surveys[f"Recorded on a GPU, up to n = {recorded.rounding.sizes[-1]:,}"] = recorded.rounding
    yield Tabs(
        {
            title: list(rounding_layout(settings.lesson, f"rounding-{each.origin.kind}", each))
            for title, each in surveys.items()
        }
    )


def on_a_gpu(renderer: Renderer, settings: LessonSettings, fault: Report, fix: Report) -> None:
    if settings.has_gpu:
        again = {"again": uuid.uuid4().int}
        st.button(f"Run both {REPEATS} times again", on_click=settings.link.choose, kwargs=again)
        reports = settings.run_on_gpu(st.session_state.get(settings.link.key("again"), 0))
        renderer.draw(gpu_layout(settings.titles, [Runs.of(report) for report in reports]))
        return
    if not (recorded := recordings()):
        st.info(
            f"There is no GPU here, and no recording of one. On a machine with a GPU, `{COMMAND}` makes one."
        )
        return
    outcomes = [recorded.of(settings.case(side)) for side in SIDES]
    if any(outcomes):
        pairs = zip((fault, fix), outcomes, strict=True)
        runs = [Runs(report, each, recorded.origin) if each else None for report, each in pairs]
        renderer.draw(gpu_layout(settings.titles, runs))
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
                st.button(label, on_click=settings.link.choose, kwargs=chosen)

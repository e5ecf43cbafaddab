"""The bug clinic: the symptoms, and the jobs that run each lesson."""

from collections.abc import Iterator
from functools import partial
from html import escape

from ....core.markup import element
from ...layouts.clinic import symptoms_layout
from ...lessons import LESSONS, SYMPTOMS, Symptom
from .. import markup
from ..markup import link
from ..record import Job, Machine, Made, Page
from ..render import HtmlRenderer
from . import lesson


def _jobs(machine: Machine) -> Iterator[Job]:
    yield Job("clinic", "symptoms", _make_entry)
    for name in LESSONS:
        yield Job("clinic", name, partial(lesson.make, name, machine))


def _make_entry() -> Made:
    made = Made()
    for name, symptom in SYMPTOMS.items():
        made.show({"symptom": name}, *_entry(symptom))
    return made


def _entry(chosen: Symptom) -> Iterator[str]:
    symptoms = (
        link(
            "site-row",
            {"symptom": name},
            escape(each.complaint),
            place="causes",
            aria_current=each is chosen and "true",
        )
        for name, each in SYMPTOMS.items()
    )
    yield markup.titled("Symptoms")
    yield HtmlRenderer(slots={"symptoms": element("nav", "site-rows", *symptoms)}).html(
        symptoms_layout(chosen)
    )


PAGE = Page(
    "clinic",
    "Bug clinic",
    f"Wrong answer? Start from the symptom. In {len(LESSONS)} lessons, a classic fault runs beside its fix.",
    _jobs,
    ("lesson", "stage", "symptom", "fault", "fix", "n", "block", "data", "schedule", "seed"),
    live=True,
)

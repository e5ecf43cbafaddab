"""The bug clinic: the symptoms, and the jobs that run each lesson."""

from collections.abc import Iterator
from functools import partial
from html import escape

from ....core.markup import element, tag
from ...lessons import LESSONS, SYMPTOMS, Symptom, words
from .. import markup
from ..markup import heading, link, prose
from ..record import Job, Machine, Made, Page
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
    causes = (
        link("site-row onward", {"lesson": name}, tag("b", "", LESSONS[name].title), tag("span", "", sign))
        for name, sign in chosen.causes
    )
    yield markup.columns(
        tag("h1", "", words.ASKING) + element("nav", "site-rows", *symptoms) + markup.note(words.METHOD),
        element("section", "site-rows", heading("Possible causes"), *causes, id="causes")
        + prose(f"**Then and now.** {chosen.today}", "site-aside"),
    )
    yield heading(f"All {len(LESSONS)} lessons")
    every = (link("site-button", {"lesson": name}, escape(each.title)) for name, each in LESSONS.items())
    yield element("nav", "site-buttons", *every)


PAGE = Page(
    "clinic",
    "Bug clinic",
    f"Wrong answer? Start from the symptom. In {len(LESSONS)} lessons, a classic fault runs beside its fix.",
    _jobs,
    ("lesson", "stage", "symptom", "fault", "fix", "n", "block", "data", "schedule", "seed"),
)

"""The workshop's tour. Its views are the same scenes that the offline file holds."""

from functools import partial

from ...workshop.offline import packed_scene, scene_names
from ..record import Job, Machine, Made, Page


def _jobs(machine: Machine) -> list[Job]:
    return [
        Job("tour", f"{name} {letter}".strip(), partial(_make, name, letter, machine))
        for name, letter in scene_names()
    ]


def _make(name: str, letter: str, machine: Machine) -> Made:
    made = Made()
    made.views.append(
        ({"stop": name, "edit": letter}, made.store_packed(packed_scene(name, letter, machine.backend)))
    )
    return made


PAGE = Page(
    "tour",
    "Tour",
    "A guided course that needs no CUDA. Predict what a kernel will do, watch it, and see if you were right.",
    _jobs,
)

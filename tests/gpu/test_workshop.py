"""The tour on a GPU: every stop has an answer, and the exercises' solutions are right there too."""

import json

import pytest

from reduction_lab.engine.teaching.workshop import EXERCISES, TOUR, mark_edit
from reduction_lab.engine.teaching.workshop.scenes import scene
from reduction_lab.engine.teaching.workshop.tour import gather

# A real race, or a card's own speed, may give another answer than the CPU model and the recording do.
UP_TO_THE_CARD = ("all-at-once", "blocks-race", "ladder")


@pytest.mark.parametrize("name", [name for name in TOUR if name not in EXERCISES])
def test_a_stop_runs_on_the_gpu(name, device):
    shown = json.loads(scene(name).json)
    # Only the model can be told the order of its threads.
    assert any(device.name in origin for origin in shown["origins"]) == (name != "missing-barrier")
    if name not in UP_TO_THE_CARD:
        assert shown["choices"][shown["answer"]] == TOUR[name].quiz(gather(TOUR[name], "model")).answer


def test_the_ladder_is_timed_live():
    assert {timed.origin.kind for timed in gather(TOUR["ladder"]).times.values()} == {"gpu"}


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_a_solution_is_exact_on_the_gpu(exercise):
    report = mark_edit(exercise, exercise.solution, backend="gpu").report
    assert report.trace.origin.kind == "gpu" and report.result == report.expected

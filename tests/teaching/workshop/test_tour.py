"""The stops, and the teacher's guide, held to the runs."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.core.errors import InputError, LimitError
from reduction_lab.engine.teaching.lessons import lesson
from reduction_lab.engine.teaching.workshop import EXERCISES, TOUR, tour
from reduction_lab.engine.teaching.workshop.exercises import lettered
from reduction_lab.engine.teaching.workshop.record import Evidence
from reduction_lab.engine.teaching.workshop.scenes import outline, prose, scene
from reduction_lab.engine.teaching.workshop.sources import OneBlock
from reduction_lab.engine.teaching.workshop.tour import gather

GUIDE = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (\d+) \| (\**)`(.+?)`\** \| (\d+) \| (.+?) \|", GUIDE, re.MULTILINE)
ANSWERS = {name: answer for _, _, name, _, answer in ROWS}


def test_it_takes_two_hours_and_a_half_with_a_core_of_45_minutes():
    core = [stop for stop in TOUR.values() if stop.core]
    assert sum(stop.minutes for stop in TOUR.values()) == 150
    assert sum(stop.minutes for stop in core) == 45
    assert (core[0].name, core[-1].name) == ("one-thread", "ladder")


def test_the_guide_has_the_tours_order_and_timings():
    listed = [(int(number), bool(bold), name, int(minutes)) for number, bold, name, minutes, _ in ROWS]
    assert listed == [(number, s.core, s.name, s.minutes) for number, s in enumerate(TOUR.values(), 1)]


@pytest.mark.parametrize("name", [name for name in TOUR if name not in EXERCISES])
def test_the_guides_answer_is_the_runs(name, no_compiler):
    quiz = TOUR[name].quiz(gather(TOUR[name], "model"))
    assert quiz.answer == ANSWERS[name]
    assert quiz.choices.count(quiz.answer) == 1 and 3 <= len(set(quiz.choices)) <= 4


@pytest.mark.parametrize("name", EXERCISES)
def test_the_guide_names_the_edit_that_solves(name):
    [letter] = [letter for letter, edit in lettered(EXERCISES[name]).items() if edit.solves]
    assert ANSWERS[name] == f"Edit {letter}"


def test_the_numbers_that_the_last_chapter_asks_about_are_its_runs():
    def inputs(name):
        return gather(TOUR[name], "model").reports[0].trace.inputs

    assert len(digits := inputs("argmax")) == 16 and np.flatnonzero(digits >= 9).tolist() == [5, 12]
    assert inputs("variance").tolist() == [10_003, 10_005, 10_007, 10_008]
    assert len(scores := inputs("softmax")) == 8 and (scores.min(), scores.max()) == (10_000, 10_009)
    assert len(digits := inputs("histogram")) == 32 and set(digits) == set(range(10))


def test_one_scan_does_less_work_and_the_other_has_less_depth():
    eager, thrifty = (report.totals for report in gather(TOUR["scan"], "model").reports)
    assert (eager.additions, eager.depth) == (15 + 14 + 12 + 8, 4)
    assert thrifty.additions == 2 * 15 and thrifty.depth > eager.depth


def test_another_run_gives_another_answer():
    longer = Evidence((OneBlock("one-thread", "", 12)(backend="model"),), {})
    assert TOUR["one-thread"].quiz(longer).answer == "11 rounds"
    mended = Evidence((lesson("cross-block-race", fixed=True, backend="model"),), {})
    assert TOUR["blocks-race"].quiz(mended).answer == "The right answer, every time"


def test_other_times_give_another_answer():
    evidence = gather(TOUR["ladder"], "model")
    level = {
        n: replace(t, measurement=replace(t.measurement, median_us=5)) for n, t in evidence.times.items()
    }
    assert TOUR["ladder"].quiz(replace(evidence, times=level)).answer == "Hardly faster"


@pytest.mark.parametrize("name", ["atomics", "ladder"])
def test_a_speed_claim_names_its_recording(name):
    shown = json.loads(scene(name, backend="model").json)
    assert "H100" in shown["becauseHtml"] and "(a recording)" in shown["becauseHtml"]
    assert "Recording: NVIDIA H100" in shown["evidenceHtml"]
    assert shown["origins"] == ["CPU model"]


def test_the_panels_hold_the_runs_own_figures():
    bars, digits = (
        json.loads(scene(n, backend="model").json)["evidenceHtml"] for n in ("bigger-tree", "float-order")
    )
    assert re.findall(r"<b>(\d+)</b>", bars)[-9:] == ["128", "64", "32", "16", "8", "4", "2", "1", "255"]
    exact, *sums = re.findall("<samp>(.*?)<mark>(.*?)</mark>", digits)
    assert exact[1] == "" and all(rest and exact[0].startswith(same) for same, rest in sums)


def test_a_gpu_that_cannot_time_leaves_the_recording(monkeypatch):
    recorded = tour.time_of

    def full(*settings, backend):
        if backend != "model":
            raise LimitError("The GPU has too little free memory.")
        return recorded(*settings, backend=backend)

    monkeypatch.setattr(tour, "time_of", full)
    assert {timed.origin.kind for timed in gather(TOUR["atomics"]).times.values()} == {"recording"}


def test_words_are_escaped_and_leave_no_marks_behind():
    assert prose("`t < 1` is **<b>**") == "<code>t &lt; 1</code> is <b>&lt;b&gt;</b>"
    assert not re.findall(r"`|\*\*", json.dumps(outline()))


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ({"name": "trees"}, "no stop 'trees'. Choose from one-thread, "),
        ({"name": "tree", "edit": "A"}, "not an exercise"),
        ({"name": "one-total", "edit": "E"}, "no edit 'E'. Choose from A, B, C, D."),
    ],
)
def test_a_bad_request_is_refused(asked, says):
    with pytest.raises(InputError, match=says):
        scene(**asked)

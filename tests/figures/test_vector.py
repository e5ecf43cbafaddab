"""An answer of several values stands beside its reference, and the wrong ones are in sight."""

import re
from dataclasses import replace
from functools import cache

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.canvas.drawing import Box
from reduction_lab.engine.figures.canvas.scene import Scene
from reduction_lab.engine.figures.sheets import sheet, still
from reduction_lab.engine.figures.summary import vector
from reduction_lab.engine.figures.summary.result_panel import result_html
from reduction_lab.tests.figures.test_pictures import assert_readable


@cache
def scan():
    return explore.run("kogge-stone", n=1000, block=32, data="ones", backend="model")


def spoilt(changes, keep=None):
    result = tuple(changes.get(index, value) for index, value in enumerate(scan().result[:keep]))
    return Report(replace(scan().trace, result=result))


def table(report):
    rows = re.findall(r"<tr>(.*?)</tr>", result_html(report))
    return [re.findall(r'<t[hd](?: class="(\w+)")?>(.*?)</', row) for row in rows]


def test_a_right_answer_shows_its_start_and_its_end():
    places, results, references = ([text for _, text in row] for row in table(scan()))
    assert places[:3] + places[-3:] == ["1,000 values", "0", "1", "254", "…", "999"]
    assert results[1:] == references[1:] == [*map(str, range(1, 256)), "…", "1000"]


def test_the_table_goes_to_the_differences_and_marks_only_those():
    places, results, references = table(spoilt({500: 7.0, 998: 999.5}))
    assert [text for _, text in places[:8]] == [
        "2 of 1,000 differ",
        "…",
        "498",
        "499",
        "500",
        "501",
        "502",
        "…",
    ]
    marked = [[text for mark, text in row if mark == "wrong"] for row in (places, results, references)]
    assert marked == [["500", "998"], ["7", "999.5"], ["501", "999"]]


def test_a_wrong_value_never_reads_like_its_reference():
    (wrong,) = [each for each in vector.elements(spoilt({999: 1000.25}), 8) if each.wrong]
    assert (wrong.result, wrong.expected) == ("1000.25", "1000")


def test_values_that_are_missing_are_wrong():
    last = vector.elements(spoilt({}, keep=999), 8)[-1]
    assert (last.place, last.result, last.expected, last.wrong) == ("999", "–", "1000", True)


@pytest.mark.parametrize("width", [200, 332, 900])
def test_the_strip_has_the_first_difference_at_any_width(width):
    scene, area = Scene(), Box(0, 0, width, vector.HEIGHT)
    vector.draw_vector(scene, spoilt({700: -1.5e20}), area)
    assert {"700", "-1.5e20", "701"} <= {label.text for label in scene.labels} and "stale" in scene.inks
    assert_readable(scene, area)


def test_every_sheet_ends_with_the_answer_beside_its_reference():
    report, design = spoilt({700: 3.0}), still.Design()
    assert sheet.outcome_text(report) == "Result: 1 of 1,000 differs; [700] is 3, and should be 701 · wrong"
    for scene, _ in (
        still.all_steps_sheet([report], [""], design),
        still.step_sheet([report], [""], design, len(report.story.steps) - 1),
        still.overview_sheet([report], [""], design),
    ):
        assert {"result", "reference", "700", "701"} <= {label.text for label in scene.labels}

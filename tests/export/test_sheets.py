"""Whatever the run, a sheet says where it came from, and no text on it is cut, covered or off its edge."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.trace.data import Origin
from reduction_lab.engine.figures.canvas.drawing import Box, Drawing
from reduction_lab.engine.figures.canvas.listing import Listing
from reduction_lab.engine.figures.sheets import sheet, still
from reduction_lab.engine.teaching import lessons

LONG = -(np.arange(64, dtype=np.int64) * 7919 + 10**17)
RUNS = {
    "one value": {"n": 1},
    "block 32": {"n": 95, "block": 32},
    "block 1024": {"n": 5000, "block": 1024, "data": "uniform"},
    "long numbers": {"block": 32, "dtype": "int64", "data": LONG},
    "many steps": {"algorithm": "single-pass", "n": 3000, "block": 256},
    "vectors": {"algorithm": "column-mean", "n": 40, "block": 64, "data": "uniform"},
}
DESIGNS = [still.Design(), still.Design(source=True), still.Design(wide=False, source=True)]


@cache
def run(name):
    if name == "long words":
        trace = run("block 32").trace
        origin = Origin("recording", "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "2026-01-31")
        source = "".join(f"{line}  # {'a remark that goes on ' * 4}\n" for line in trace.source.splitlines())
        return Report(replace(trace, title="reduce_" * 30, origin=origin, source=source * 20))
    return (
        explore.run(backend="model", **RUNS[name]) if name in RUNS else lessons.lesson(name, backend="model")
    )


def assert_whole(scene, area):
    labels = scene.labels
    left, top, width, height = np.array([label.box for label in labels]).T
    right, bottom = left + width, top + height
    assert area.x <= left.min() and right.max() <= area.right
    assert area.y <= top.min() and bottom.max() <= area.bottom
    across = np.minimum.outer(right, right) - np.maximum.outer(left, left)
    down = np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)
    assert not [(labels[a], labels[b]) for a, b in np.argwhere(np.triu((across > 0.3) & (down > 0.3), 1))]


def assert_says(scene, *texts):
    """However they are wrapped."""
    words = "".join("".join(label.text for label in scene.labels if label.anchor != "end").split())
    right = "".join("".join(label.text for label in scene.labels if label.anchor == "end").split())
    assert not [text for text in texts if "".join(text.split()) not in words + right]


@pytest.mark.parametrize("name", [*RUNS, "long words", "unguarded-up-sweep", "racy-accumulator"])
def test_nothing_is_clipped(name):
    report = run(name)
    trace, titles = report.trace, [report.trace.title]
    always = trace.title, trace.origin.label, sheet.settings_text(report), sheet.outcome_text(report)
    for design in DESIGNS:
        reel = still.Reel([report], titles, design)
        for step in (1, len(report.story.steps) - 1):
            assert_whole(reel.scene(step), reel.area)
            assert_says(reel.scene(step), *always, report.story.steps[step].caption, "written")
        every = still.all_steps_sheet([report], titles, design)
        assert_whole(*every)
        assert_says(every.scene, *always, *(finding.headline for finding in report.findings), "written")
        if design.wide:
            assert reel.area.width / reel.area.height == 16 / 9
            assert every.area.width / every.area.height == 16 / 9 or len(report.story.steps) > 14
    assert_whole(*still.overview_sheet([report], titles, DESIGNS[0]))


@pytest.mark.parametrize("design", DESIGNS)
def test_two_runs_keep_to_their_halves_and_the_shorter_one_rests(design, small):
    longer = run("block 1024")
    scene, area = still.step_sheet([small, longer], ["Left", "Right"], design, 7)
    assert_whole(scene, area)
    left = [label.text for label in scene.labels if label.box.right < area.centre]
    right = [label.text for label in scene.labels if label.box.x > area.centre]
    assert len(left) + len(right) == len(scene.labels)
    assert {"Left", "Step 4"} <= set(left) and {"Right", "Step 7"} <= set(right)
    assert scene.flights and all(flight.source.x > area.centre for flight in scene.flights)


def test_cells_too_small_for_numbers_get_a_sample_a_row():
    report = explore.run(n=512, block=512, data="ones", backend="model")
    texts = [label.text for label in still.all_steps_sheet([report], [""], DESIGNS[0]).scene.labels]
    assert [text for text in texts if text.startswith("shared[")] == [
        f"shared[0] = {2**k}" for k in range(10)
    ]


@pytest.mark.parametrize("rows", [3, 9, 30])
def test_the_lit_line_is_always_in_view(rows):
    report = run("long words")
    listing = Listing(report, 600)
    for step in report.story.steps:
        drawing = Drawing()
        listing.draw(drawing, {step.line}, Box(0, 0, 600, listing.height(rows)))
        assert "lit" in drawing.inks
        assert_says(drawing, report.trace.source.splitlines()[step.line - 1])


def test_a_shared_title_is_said_once():
    assert (
        sheet.joint_title(["Race (the fault)", "Race (fix: atomics)"]) == "Race (the fault, and fix: atomics)"
    )
    assert sheet.joint_title(["Race (the fault)", "Sequential"]) == "Race (the fault) and Sequential"

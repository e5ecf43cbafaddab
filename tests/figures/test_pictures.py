"""Pictures of real runs: they show the run's values, and no text overlaps or leaves the picture."""

from functools import cache

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.figures.block.step_scenes import OVERLAYS, VIEWS, StepScenes
from reduction_lab.engine.figures.block.threads import busiest_request
from reduction_lab.engine.figures.canvas.drawing import Box
from reduction_lab.engine.figures.payload import ALONE, BUTTONS, PAIRED, PHONE
from reduction_lab.engine.figures.summary import overview
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.lessons import lesson

LONG = -(np.arange(64, dtype=np.int64) * 7919 + 10**17)
RUNS = {
    **{name: {"algorithm": name, "n": 300, "block": 64} for name in CATALOGUE},
    **{f"block {b}": {"n": 3 * b - 1, "block": b} for b in (2, 16, 32, 256, 1024)},
    **{f"fractions {b}": {"n": b, "block": b, "data": "uniform"} for b in (32, 64, 128)},
    **{f"long {b}": {"block": b, "dtype": "int64", "data": LONG} for b in (4, 64)},
    "one value": {"n": 1, "block": 32, "op": "max"},
    "not finite": {"block": 8, "data": np.array([1e38, 3e38, np.nan, -np.inf, 1e-30, 0.5])},
    "shuffles 1024": {"algorithm": "warp-shuffle", "n": 5000, "block": 1024},
    "up-sweep 512": {"algorithm": "up-sweep", "n": 512, "block": 256},
}


RACES = {"stale reads": ("missing-barrier", 16), "lost writes": ("racy-accumulator", 32)}


@cache
def run(name):
    if name in RACES:
        return lesson(
            RACES[name][0],
            n=RACES[name][1],
            block=RACES[name][1],
            schedule="one-at-a-time" if "stale" in name else "lock-step",
        )
    return explore.run(backend="model", **RUNS[name])


def assert_readable(drawing, area):
    labels = drawing.labels
    x, y, width, height = np.array([label.box for label in labels]).T
    inside = (
        (x >= area.x - 1)
        & (x + width <= area.right + 1)
        & (y >= area.y - 1)
        & (y + height <= area.bottom + 1)
    )
    assert not [label for label, fits in zip(labels, inside, strict=True) if not fits]
    across = np.minimum.outer(x + width, x + width) - np.maximum.outer(x, x)
    down = np.minimum.outer(y + height, y + height) - np.maximum.outer(y, y)
    assert not [(labels[a], labels[b]) for a, b in np.argwhere(np.triu((across > 0.3) & (down > 0.3), 1))]
    assert min(label.size for label in labels) >= 10


def texts_in(scene, box):
    return [
        label.text
        for label in scene.labels
        if box.x <= label.x <= box.right and box.y <= label.y <= box.bottom
    ]


@pytest.mark.parametrize("name", [*RUNS, *RACES])
def test_no_text_overlaps_or_is_clipped(name):
    for area in (ALONE, PAIRED, PHONE):
        scenes = StepScenes(run(name), area.grown(-4), buttons=BUTTONS)
        for view in VIEWS:
            for step in range(len(run(name).story.steps)):
                assert_readable(scenes.scene(step, view), area)
                if step == 1:
                    for overlay in OVERLAYS[1:]:
                        assert_readable(scenes.scene(step, view, overlay), area)
    for width in (1200, PHONE.width):
        whole = overview.draw(run(name), Box(0, 0, width, 0))
        assert_readable(whole.scene, whole.area)


@pytest.mark.parametrize("name", RUNS)
def test_every_step_shows_a_value_that_it_wrote(name):
    scenes = StepScenes(run(name), ALONE)
    for step, links in enumerate(scenes.cells.links):
        scene, shown = scenes.scene(step), 0
        for patch, time, kind, *_ in scene.spots:
            for slot in (
                set(links.target.tolist()) & set(patch.slots) if (time, kind) == (step, "cells") else ()
            ):
                for text in texts_in(scene, patch.box(slot)):
                    number = scenes.cells.number(step, slot)
                    assert float(text.replace("∞", "inf")) == pytest.approx(
                        number, rel=0.05, abs=0.005, nan_ok=True
                    )
                    shown += 1
        assert shown or not len(links)


def test_a_value_that_a_faulty_kernel_drops_is_drawn_to_the_end():
    report = lesson("odd-block-size")
    scenes, last = StepScenes(report, PAIRED), len(report.story.steps) - 1
    work = next(strip for strip in report.story.strips if strip.role == "work")
    assert set(scenes.cells.links[0].target.tolist()) == set(work.slots)
    left = [
        scenes.cells.number(last, s) for s in work.slots if scenes.cells.resting(last).inks[s] == "needed"
    ]
    assert sum(left) == report.expected - report.result > 0


def test_small_blocks_get_the_tree_and_large_ones_the_close_up():
    views = [
        StepScenes(run(name), ALONE).best_view for name in ("block 16", "block 32", "block 256", "long 64")
    ]
    assert views == ["tree", "tree", "close-up", "close-up"]


def test_values_travel_from_both_cells_read_to_the_cell_written():
    report = explore.run(n=8, block=8, data="arange", backend="model")
    scene = StepScenes(report, ALONE).scene(1)
    arrivals = {}
    for flight in scene.flights:
        arrivals.setdefault(texts_in(scene, flight.target)[0], []).append(flight.text)
    assert arrivals == {"4": ["0", "4"], "6": ["1", "5"], "8": ["2", "6"], "10": ["3", "7"]}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("algorithm", ["interleaved-strided", "sequential", "up-sweep"])
def test_the_bank_band_agrees_with_the_counted_conflicts(algorithm, dtype):
    report = explore.run(algorithm, n=256, block=256, dtype=dtype, backend="model")
    for step in report.story.steps:
        assert max(busiest_request(report.trace, step)[1].max(), 1) == step.bank_conflict_ways


@pytest.mark.parametrize("name", ["block 32", "block 1024"])
def test_cells_stay_in_place_between_steps(name):
    scenes = StepScenes(run(name), ALONE)
    first, last = (
        {spot.patch for spot in scenes.scene(step).spots if spot.kind == "cells"} for step in (1, 5)
    )
    assert any(len(patch.slots) == run(name).story.threads for patch in first & last)


def test_the_overview_offers_the_first_last_and_shown_blocks_of_every_pass():
    report = explore.run(n=20_000, block=256, show_block=40, backend="model")
    whole = overview.draw(report, Box(0, 0, 1200, 0))
    boxes = {(shown.launch, shown.block): box for box, shown in whole.blocks}
    assert {(0, 0), (0, 40), (0, 78), (1, 0)} <= set(boxes)
    assert texts_in(whole.scene, boxes[0, 40]) == ["block 40", f"{report.trace.passes[0].partials[40]:.0f}"]
    assert f"{report.expected:,.0f}" in [label.text for label in whole.scene.labels]

"""Rows and columns, unused cells, phases, values that travel together, queues and carries, as drawn."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from reduction_lab.engine import check, explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures.block.step_scenes import VIEWS, StepScenes
from reduction_lab.engine.figures.canvas.drawing import Box
from reduction_lab.engine.figures.payload import ALONE
from reduction_lab.engine.figures.sheets import sheet, still
from reduction_lab.engine.figures.summary import overview, panels, vector
from reduction_lab.tests.figures.test_pictures import assert_readable, texts_in
from reduction_lab.tests.figures.truth import CURVE

PADDED_TILE = """
__global__ void rows(const float* m, float* out, int rows, int cols) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = m[y * cols + x];
    for (int s = 4; s > 0; s /= 2) {
        __syncthreads();
        if (x < s) tile[y][x] += tile[y][x + s];
    }
    if (x == 0) out[y] = tile[y][0];
}"""


@cache
def run(name, n=32, block=32):
    return explore.run(name, n=n, block=block, backend="model")


def texts(scene):
    return [label.text for label in scene.labels]


def patch_of(scene, strip, step):
    spots = (s for s in scene.spots if (s.kind, s.step, s.patch.slots) == ("cells", step, strip.slots))
    return next(spots).patch


def test_a_padded_tile_is_drawn_as_the_rows_and_columns_in_use():
    report = check(PADDED_TILE, n="4x8", block="8x4", grid=1, op="sum", per="row", backend="model")
    tile, scenes = next(s for s in report.story.strips if s.space == "shared"), StepScenes(report, ALONE)
    scene = scenes.scene(0)
    patch = patch_of(scene, tile, 0)
    assert (patch.lines, len(patch.lefts)) == (4, 8) and "row 3" in texts(scene)
    drawn = [float(*texts_in(scene, patch.box(slot))) for slot in tile.slots]
    assert drawn == report.trace.inputs.tolist()
    assert len(report.to_json()["steps"][0]["shared"]) == 32 * 33
    every = still.all_steps_sheet([report], [""], still.Design())
    assert_readable(*every)
    assert Counter(texts(every.scene))["row 3"] == 5  # the input, the load, and three levels


@pytest.mark.parametrize("name", ["argmax", "welford", "online-softmax"])
def test_values_that_travel_together_are_one_stack_with_one_arrow_from_each_side(name):
    report = run(name, 8, 8)
    step = next(index for index, each in enumerate(report.story.steps) if each.stride == 4)
    bundle = next(each for each in report.story.bundles if each[0].space == "shared")
    scenes = StepScenes(report, ALONE)
    scene = scenes.scene(step, "tree")
    stack = [patch_of(scene, strip, step).bounds for strip in bundle]
    assert [box.y for box in stack[1:]] == pytest.approx([box.bottom for box in stack[:-1]])
    for view in VIEWS:
        scene = scenes.scene(step, view)
        assert {strip.name for strip in bundle} <= {*texts(scene)}
        arrows = {ink: len(CURVE.findall(data)) for piece in scene.pieces for ink, data in piece.paths}
        assert arrows["read-arrow"] == arrows["partner-arrow"] == 4


@pytest.mark.parametrize(("block", "view"), [(32, "tree"), (64, "close-up")])
def test_each_thread_stands_on_the_bin_that_its_value_picks(block, view):
    report = run("histogram", block, block)
    scenes = StepScenes(report, ALONE)
    step, (bins,) = next(i for i in range(9) if scenes.cells.queues(i)), scenes.cells.bins
    scene, values = scenes.scene(step, view), report.trace.inputs
    patch = patch_of(scene, bins, step)
    for index, slot in zip(bins.indices, bins.slots, strict=True):
        cell = patch.box(slot)
        above = Box(cell.x, 0, cell.width, cell.y)
        queued = [k for k in scene.labels if k.colour == "on-strong" and k.size == 10 and k.y < cell.y]
        standing = sorted(int(label.text) for label in queued if above.x < label.x < above.right)
        assert standing == np.flatnonzero(values == index).tolist()
    assert "picks-arrow" in scene.inks


@pytest.mark.parametrize("name", ["blelloch", "softmax"])
def test_every_picture_of_a_step_names_its_phase(name):
    report = run(name)
    scenes = StepScenes(report, ALONE)
    assert len(report.story.phases) > 1
    for phase, steps in report.story.phases:
        assert all(phase in texts(scenes.scene(steps[-1], view)) for view in VIEWS)
        assert phase in texts(still.all_steps_sheet([report], [""], still.Design()).scene)


@pytest.mark.parametrize(("name", "values_a_block"), [("kogge-stone", 8), ("blelloch", 16)])
def test_each_block_of_a_scan_is_shown_adding_the_total_of_those_before_it(name, values_a_block):
    report = run(name, 64, 8)
    whole = overview.draw(report, Box(0, 0, 1200, 0))
    adding = {at.block: texts_in(whole.scene, box)[-1] for box, at in whole.blocks if at.launch == 2}
    assert len(adding) == 64 // values_a_block
    for block in range(1, len(adding)):
        assert adding[block] == f"+ {report.trace.inputs[: block * values_a_block].sum():.0f}"


def test_the_overview_has_the_rows_of_a_2d_input():
    report = run("row-sum", "3x8", 8)
    labels = overview.draw(report, Box(0, 0, 1200, 0)).scene.labels
    row = next(label for label in labels if label.text == "row 2")
    assert [float(k.text) for k in labels if k.y == row.y and k.x > row.x] == report.trace.inputs[
        16:
    ].tolist()


@pytest.mark.parametrize("view", VIEWS)
def test_a_scans_two_operands_fly_in_two_streams(view):
    flights = StepScenes(run("kogge-stone", 8, 8), ALONE).scene(2, view).flights
    numbered = [flight for flight in flights if flight.text]
    assert len({(flight.target, flight.ink) for flight in numbered}) == len(numbered) == 12


def test_a_scans_block_total_is_not_called_its_output():
    report = run("kogge-stone", 16, 16)
    assert "the kernel's output" not in texts(still.all_steps_sheet([report], [""], still.Design()).scene)
    assert "the kernel's output" in texts(StepScenes(run("sequential"), ALONE).scene(6))


def test_a_softmaxs_small_answers_and_its_padding_can_be_read():
    report = run("softmax", "4x32")
    scenes = StepScenes(report, ALONE)
    last = len(report.story.steps) - 1
    scene, answers = scenes.scene(last), report.story.strip_of(report.story.steps[last].moves.target[0])
    drawn = [float(*texts_in(scene, patch_of(scene, answers, last).box(slot))) for slot in answers.slots]
    assert scenes.best_view == "tree"
    np.testing.assert_allclose(drawn, report.result[:32], rtol=0.34)
    padded = run("online-softmax", "4x20")
    assert "lowest" in texts(StepScenes(run("online-softmax", "4x5", 8), ALONE).scene(0))
    assert not any(
        "e38" in text for view in VIEWS for text in texts(StepScenes(padded, ALONE).scene(1, view))
    )


def test_a_histograms_output_keeps_its_empty_bins_in_line():
    report = run("histogram", 3)
    scene = StepScenes(report, ALONE).scene(2, "tree")
    shared, output = (patch_of(scene, strip, step) for step, strip in enumerate(report.story.strips[1:], 1))
    assert 0 in report.result and shared.lefts == output.lefts


def test_a_histograms_result_keeps_the_empty_bins_at_its_end():
    trace = run("histogram", 3).trace
    wider = Report(replace(trace, answer=(replace(trace.answer[0], count=12),)))
    assert [each.result for each in vector.elements(wider, 100)[len(trace.result) :]] == ["0"] * 4


def test_only_rivals_are_marked_as_cheaper():
    rivals = panels.totals_html({name: run(name) for name in ("kogge-stone", "blelloch")})
    additions = [f"{run(name).trace.totals.additions:,}" for name in ("kogge-stone", "blelloch")]
    assert '<th>Additions</th><td>{}</td><td class="best">{}</td>'.format(*additions) in rivals
    strangers = panels.costs_html({name: run(name) for name in ("kogge-stone", "argmax")})
    assert "best" not in strangers and "different things" in strangers


def test_a_sheet_has_the_totals():
    report = run("sequential")
    assert sheet.totals_text(report).startswith("The whole run: 31 additions · depth 5 · ")
    assert sheet.totals_text(report) in texts(still.all_steps_sheet([report], [""], still.Design()).scene)

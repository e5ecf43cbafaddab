"""Matrix products, transposes, stencils and element-wise kernels are told and drawn as what they are."""

import re
from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine import check
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.problems.reference import Reference
from reduction_lab.engine.figures.block.step_scenes import VIEWS, StepScenes
from reduction_lab.engine.figures.canvas.drawing import Box
from reduction_lab.engine.figures.payload import ALONE, PHONE
from reduction_lab.engine.figures.sheets import still
from reduction_lab.engine.figures.summary import overview
from reduction_lab.engine.figures.summary.result_panel import result_html
from reduction_lab.tests.figures import truth
from reduction_lab.tests.figures.matrices import LAUNCHES, SOURCE, launched, run
from reduction_lab.tests.figures.test_pictures import assert_readable, texts_in


def told(report):
    return " ".join(step.caption for step in report.story.steps)


@pytest.mark.parametrize("name", LAUNCHES)
def test_there_is_no_talk_of_a_reduction(name):
    report = run(name)
    assert truth.check(report)[1] or report.story.steps[-1].factors
    assert not any(step.stride or step.odd_reads for step in report.story.steps)
    drawings = [still.all_steps_sheet([report], [""], still.Design())]
    for area in (ALONE, PHONE):
        whole, scenes = overview.draw(report, area), StepScenes(report, area)
        drawings += [(whole.scene, whole.area), (scenes.scene(len(report.story.steps) // 2), area)]
    for scene, area in drawings:
        assert_readable(scene, area)
    words = " ".join([told(report), *(label.text for scene, _ in drawings for label in scene.labels)])
    assert not re.search(r"(?i)stride|partial|\bpass\b|accumulate|merge", words)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("tiled_product", "from A into As and from B into Bs"),
        ("tiled_product", "multiplies a row of As by a column of Bs and adds the products to its sum"),
        ("naive_product", "multiplies a row of A by a column of B"),
        ("product_in_place", "a column of B and adds the products to its sum, so C[0, 0] becomes"),
        ("scaled_product", "multiplies a row of A by a column of B"),
        ("neighbours", "adds two cells, so before[0] and before[2] give"),
        ("matrix_times_vector", "a row of A by all 12 cells of x"),
        ("tiled_transpose", "in tile[1][0]. Rows of tile become columns of out."),
        ("naive_transpose", "in in[0, 1]. Rows of in become columns of out."),
        ("tiled_stencil", "adds 4 cells of tile"),
        ("stencil_3d", "so out[1, 1, 1] becomes"),
        ("window_sum", "adds 5 neighbouring cells of window"),
        ("filter", "3 neighbouring cells of window by all 3 cells of w"),
        ("relu", "keeps the larger of a value and 0"),
    ],
)
def test_a_caption_says_what_each_thread_reads(name, said):
    assert said in told(run(name))


NUMBA_TILE = """
from numba import cuda, float32
SIDE = 4
PADDED = SIDE + 1

@cuda.jit
def turn(a, b):
    tile = cuda.shared.array((SIDE, PADDED), float32)
    row, column = cuda.threadIdx.x // SIDE, cuda.threadIdx.x % SIDE
    tile[row, column] = a[row, column]
    cuda.syncthreads()
    b[row, column] = tile[column, row]
"""


def test_a_tile_is_indexed_as_its_language_writes_it():
    report = check(NUMBA_TILE, n="4x4", block=16, grid=1, backend="model", seconds=120)
    assert re.search(r"so b\[0, 1\] gets the \S+ in tile\[1, 0\]", told(report))


def test_sides_that_the_source_does_not_give_come_from_the_accesses():
    source = SOURCE.replace("#define T 8", "enum { T = 8 };")
    assert "in tile[1][0]" in told(launched("tiled_transpose", *LAUNCHES["tiled_transpose"], source=source))


def test_a_tile_that_is_not_turned_is_not_said_to_be():
    unturned = SOURCE.replace("= tile[x][y + j]", "= tile[y + j][x]")
    assert "become columns" not in told(
        launched("tiled_transpose", *LAUNCHES["tiled_transpose"], source=unturned)
    )


def test_each_sum_grows_by_its_row_times_its_column():
    story = run("tiled_product", shown=4).story
    products = [index for index, step in enumerate(story.steps) if step.factors]
    sums, expected = story.strip_of(story.steps[1].moves.target[0]), np.zeros((8, 8))
    assert products == [1, 3, 5]
    for index in products:
        left, right = (np.reshape(story.numbers(index, tile), (8, 8)) for tile in story.steps[index].factors)
        expected += left @ right
        assert story.numbers(index, sums) == expected.ravel().tolist()


@pytest.mark.parametrize("view", VIEWS)
def test_the_magnifier_shows_the_products_of_one_sum(view):
    report = run("tiled_product")
    scene = StepScenes(report, ALONE).scene(3, view)
    assert_readable(scene, ALONE)
    if view == "close-up":
        *factors, before, after = (
            float(*texts_in(scene, spot.patch.bounds)) for spot in scene.magnifier.spots
        )
        assert len(factors) == 16 and np.dot(factors[:8], factors[8:]) + before == after


def test_a_large_tile_is_told_to_its_end_with_every_conflict_counted():
    source = SOURCE.replace("define T 8", "define T 32").replace("As[y][k] * Bs[k][x]", "As[x][k] * Bs[k][y]")
    report = launched("tiled_product", 1, (32, 32), dict.fromkeys("ABC", (32, 32)), source=source)
    _, products, store = report.story.steps
    assert not report.story.omitted_steps and "Not every thread's products are drawn" in products.caption
    assert products.active_threads == 1024 and products.shared_replays == 32 * 32 * 31
    assert report.story.numbers(2, report.story.strip_of(store.moves.target[0])) == list(report.result)


def test_the_overview_has_the_grid_and_each_array():
    whole = overview.draw(run("tiled_product", shown=5), Box(0, 0, 1200, 0))
    assert {"A (input)", "B (input)", "3 × 3 blocks", "C (output)", "20 × 20"} <= {
        k.text for k in whole.scene.labels
    }
    boxes = {at.block: box for box, at in whole.blocks}
    assert len(boxes) == 9 and boxes[5].x == boxes[2].x and boxes[5].y == boxes[3].y


def test_an_answer_that_leaves_out_a_border_keeps_its_rows_and_columns():
    trace = run("naive_stencil").trace
    inner = replace(
        trace, result=trace.result[17:-17], answer=(replace(trace.answer[0], start=17, count=222),)
    )
    row = re.search(r"<th>row 1</th>(.*?)</tr>", result_html(Report(inner)))[1]
    assert re.findall(r"<td>(.*?)</td>", row)[:3] == ["–", *(f"{each:g}" for each in trace.result[17:19])]


def test_a_wrong_value_of_a_matrix_is_shown_in_its_row_and_column():
    trace = run("tiled_product").trace
    expected = list(trace.result)
    expected[12 * 20 + 17] = 1.5
    page = result_html(Report(replace(trace, reference=Reference(tuple(expected), 1.0))))
    assert "20 × 20 values, 1 of 400 differs" in page
    row = re.findall(r"<th>row 12</th>(.*?)</tr>", page)[1]
    assert row.split("</td>").index('<td class="wrong">1.5') == 17 - 12

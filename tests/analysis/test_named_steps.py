from itertools import groupby

import numpy as np
import pytest

from reduction_lab.engine import run
from reduction_lab.engine.own.checker import run as checker
from reduction_lab.tests.analysis.test_steps import inputs_of, told


def names(report):
    return [name for name, _ in groupby(step["name"] for step in report.to_json()["steps"])]


def phases(report):
    return [phase.name for phase in report.story.phases]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_softmax_is_told_an_operation_at_a_time(dtype):
    report = told("softmax", "2x80", 32, dtype=dtype, data="uniform")
    assert names(report) == ["max", "subtract", "exp", "add", "divide"]
    assert phases(report) == ["find the max", "exp", "add", "divide"]
    story, row = report.story, report.trace.inputs[:80]
    index, step = next((i, step) for i, step in enumerate(story.steps) if step.name == "exp")
    operands, results = story.strip_of(step.moves.left[0]), story.strip_of(step.moves.target[0])
    assert story.numbers(index - 1, operands)[:80] == (row - row.max()).tolist()
    np.testing.assert_allclose(story.numbers(index, results), np.exp(row - row.max()), rtol=1e-6)


def test_welfords_cells_hold_the_count_mean_and_spread_of_their_inputs():
    report = told("welford", 29, 32, data="uniform")
    story = report.story
    assert names(report) == ["load", "merge", "store"]
    assert [strip.name for strip in story.bundles[0]] == ["count", "mean", "spread"]
    for index, step in list(enumerate(story.steps))[:-1]:
        for slots in step.together:
            inputs = report.trace.inputs[inputs_of(story, index, slots[1])]
            held = [story.values[value].number for value in step.cells[slots]]
            np.testing.assert_allclose(held, [len(inputs), inputs.mean(), inputs.var() * len(inputs)])


@pytest.mark.parametrize("data", ["digits", "ones", "arange"])
def test_every_thread_that_compares_works_and_the_index_names_the_value(data):
    report = told("argmax", 32, 32, data=data)
    story, inputs = report.story, report.trace.inputs
    assert [(step.name, step.active_threads) for step in story.steps[1:-1]] == [
        ("keep larger", threads) for threads in (16, 8, 4, 2, 1)
    ]
    for index in range(6):
        values, places = (story.numbers(index, strip) for strip in story.bundles[0])
        assert values == inputs[places].tolist()


def test_a_kernel_that_compares_keeps_every_bit_of_its_float64s():
    report = told("argmax", 32, 32, data="uniform")
    assert report.story.numbers(0, report.story.bundles[0][0]) == report.trace.inputs.tolist()


def test_blelloch_goes_up_clears_the_root_and_comes_down():
    report = told("blelloch", 16, 8)
    assert names(report) == ["load", "add", "store", "clear", "swap and add", "store"]
    assert [(name, len(steps)) for name, steps in report.story.phases] == [("way up", 5), ("way down", 5)]


@pytest.mark.parametrize("algorithm", ["kogge-stone", "blelloch"])
def test_a_later_pass_adds_the_carry(algorithm):
    story = told(algorithm, 40, 8, show_pass=2, show_block=1).story
    (step,) = story.steps
    first = int(story.strips[-1].indices[0])
    assert step.name == "add the carry"
    assert story.values[story.start[step.broadcast]].number == sum(range(first))


def test_a_histogram_knows_who_queued_for_which_bin():
    report = told("histogram", 32, 32, data="digits")
    story, inputs = report.story, report.trace.inputs
    assert phases(report) == ["clear", "count", "merge"]
    bins = story.strips[1]
    queues = {slot - bins.first: queue for slot, queue in story.steps[1].queues.items()}
    assert queues == {value: np.flatnonzero(inputs == value).tolist() for value in set(inputs)}


@pytest.mark.parametrize(
    ("algorithm", "n", "expected"),
    [
        # 16 blocks of 32 and one more, each a whole tree: a request to load, and one to store.
        ("sequential", 512, {"additions": 17 * 31, "depth": 10, "barriers": 17 * 6, "requests": 17 * 2}),
        ("atomic", 100, {"additions": 100, "depth": 100, "global_atomics": 100, "barriers": 0}),
        ("kogge-stone", 32, {"additions": 32 * 5 - 31, "depth": 5}),
        ("blelloch", 64, {"additions": 2 * 63}),
        ("histogram", 32, {"shared_atomics": 32, "global_atomics": 32, "depth": 2}),
        ("argmax", 32, {"additions": 0, "comparisons": 31, "depth": 5}),
        # 32 subtractions, 32 additions to a total of 0, and a tree; exp's own are not counted.
        ("softmax", "1x32", {"additions": 32 + 32 + 31, "comparisons": 32 + 31}),
    ],
)
def test_totals_are_the_textbooks(algorithm, n, expected):
    totals = told(algorithm, n, 32).to_json()["totals"]
    assert {key: totals[key] for key in (*expected, "scope")} == expected | {"scope": "run"}


def test_the_runs_sectors_are_those_of_its_steps():
    report = run("single-pass", n=512, block=64, backend="model")
    assert report.trace.passes[0].blocks == 1
    assert report.totals.sectors == sum(step.sectors for step in report.story.steps)


def test_a_failed_swap_is_no_atomic():
    source = """
__global__ void add(const float* x, float* total) {
    unsigned old = *(unsigned*)total, seen;
    do {
        seen = old;
        old = atomicCAS((unsigned*)total, seen, __float_as_uint(__uint_as_float(seen) + x[threadIdx.x]));
    } while (old != seen);
}"""
    totals = checker.check(source, n=8, block=8, grid=1, data="ones", backend="model", seconds=120).totals
    assert (totals.global_atomics, totals.additions) == (8, 8 * 9 // 2)

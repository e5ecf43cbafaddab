"""Every built-in algorithm, through the CPU model, against NumPy."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine import explore
from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.schedule import Schedule
from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.kernels import CATALOGUE

ON_NUMBERS = [name for name, algorithm in CATALOGUE.items() if not algorithm.problem]
NUMPY = {"sum": np.sum, "max": np.max, "min": np.min}


def distinct(n, dtype, seed=0):
    """Whole numbers, never zero, of both signs: float sums of them are exact, and a lost one shows."""
    random = np.random.default_rng(seed)
    return ((random.permutation(n) + 1) * random.choice([-1, 1], n)).astype(dtype)


def answer(name, data, block, op="sum", schedule="lock-step"):
    plan = explore.plan(name, block=block, dtype=data.dtype.name, op=op, data=data)
    return model.answer(plan, Schedule(schedule, 1))


def run(name, **options):
    return explore.run(name, backend="model", **options)


@pytest.mark.parametrize("name", ON_NUMBERS)
@settings(max_examples=10)
@given(data=st.data(), n=st.integers(1, 3000), dtype=st.sampled_from(DTYPES), op=st.sampled_from(list(NUMPY)))
def test_any_size_block_type_and_operation_matches_numpy(name, data, n, dtype, op):
    values = distinct(n, dtype, seed=n)
    assert answer(name, values, data.draw(st.sampled_from(CATALOGUE[name].blocks)), op) == NUMPY[op](values)


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_every_block_size_takes_one_value_and_a_ragged_tail(name):
    for block in CATALOGUE[name].blocks:
        for n in (1, 2 * block + 1):
            values = distinct(n, "int64")
            assert answer(name, values, block) == values.sum(), (block, n)


@pytest.mark.parametrize("name", [*ON_NUMBERS, "column-mean"])
def test_no_type_or_operation_raises_a_finding(name):
    for dtype, op in product(DTYPES, CATALOGUE[name].ops):
        # All of one sign, so that padding with zero would be the wrong maximum or minimum.
        values = np.abs(distinct(131, dtype)) * (-1 if op == "max" else 1)
        report = run(name, block=64, dtype=dtype, op=op, data=values)
        assert (report.findings, report.correct, report.trace.checked) == ((), True, "all"), (dtype, op)


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_smallest_and_largest_blocks_raise_no_finding_on_fractions(name):
    for block in (CATALOGUE[name].blocks[0], 1024):
        report = run(name, n=1101, block=block, data="digits" if name == "histogram" else "uniform")
        assert (report.findings, report.correct) == ((), True), block


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_max_and_min_skip_nan_unless_there_is_nothing_else(name):
    values = np.array([np.nan] * 70 + [-3, np.nan, 5, np.nan], "float32")
    assert (answer(name, values, 32, "max"), answer(name, values, 32, "min")) == (5, -3)
    for op, dtype in (("max", "float32"), ("min", "float64")):
        assert np.isnan(answer(name, np.full(70, np.nan, dtype), 32, op))


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_int32_really_overflows_and_says_so(name):
    report = run(name, block=32, dtype="int32", data=np.full(100, 2**30 - 1))
    assert report.expected == 100 * (2**30 - 1)
    assert report.result == (report.expected + 2**31) % 2**32 - 2**31
    assert report.findings[0].kind == "overflow"


@pytest.mark.parametrize("name", ON_NUMBERS)
def test_int64_loses_no_digit_and_its_extremes_are_no_padding(name):
    assert answer(name, np.array([2**62, 1, 2**53, -3]), 32) == 2**62 + 2**53 - 2
    assert answer(name, np.array([-(2**63), -(2**63) + 1]), 32, "max") == -(2**63) + 1


def test_twenty_thousand_digits_take_79_blocks_and_a_second_pass():
    report = run("sequential", n=20_000, block=256)
    assert [each.grid[0] for each in report.trace.passes] == [79, 1]
    assert report.result == report.expected


def test_a_count_to_63_folds_through_strides_32_to_1():
    report = run("sequential", n=64, block=64, dtype="float64", data="arange")
    assert report.result == 2016
    assert [step.stride for step in report.story.steps if step.stride] == [32, 16, 8, 4, 2, 1]


def test_an_up_sweep_of_512_values_ends_in_the_last_cell():
    document = run("up-sweep", n=512, block=256, data="arange").to_json()
    assert document["passes"] == [{"grid": 1, "block": 256}]
    assert document["steps"][-1]["shared"][511] == document["result"] == 511 * 256


def test_single_pass_has_one_launch_and_the_same_bits_in_any_schedule():
    values = np.random.default_rng(0).random(5003, "float32")
    assert len(explore.plan("single-pass", 2**28, 256).launches) == 1
    results = {answer("single-pass", values, 64, "sum", s) for s in ("lock-step", "warps-reversed", "random")}
    assert len(results) == 1
    assert results.pop() == pytest.approx(values.sum(dtype="float64"), rel=1e-6)


@pytest.mark.parametrize("name", ["grid-stride", "warp-shuffle", "single-pass"])
def test_threads_loop_when_the_grid_is_full(name, monkeypatch):
    monkeypatch.setattr("reduction_lab.engine.kernels.launches.reductions.RESIDENT_THREADS", 256)
    report = run(name, block=64, dtype="int32", data=distinct(9003, "int32"))
    assert report.trace.passes[0].grid[0] <= 4
    assert (report.findings, report.correct) == ((), True)


@given(
    n=st.integers(1, 200),
    width=st.integers(1, 40),
    block=st.sampled_from(CATALOGUE["column-mean"].blocks),
    dtype=st.sampled_from(DTYPES),
)
def test_column_mean_matches_numpy(n, width, block, dtype):
    vectors = distinct(n * width, dtype).reshape(n, width)
    assert answer("column-mean", vectors, block) == pytest.approx(vectors.mean(0, "float64"), rel=1e-6)


@pytest.mark.parametrize("name", CATALOGUE)
def test_no_pass_writes_what_it_reads_even_at_the_largest_size(name):
    algorithm = CATALOGUE[name]
    each = name in ("softmax", "online-softmax", "kogge-stone", "blelloch")
    plan = explore.plan(name, 2**22 if each else 2**26 if algorithm.vectors else 2**28, algorithm.blocks[0])
    assert len({buffer.name for buffer in plan.buffers}) == len(plan.buffers)
    for launch in plan.launches:
        assert launch.args[0].buffer != launch.partials.buffer
        assert launch.grid[0] < 2**31 and launch.grid[1] < 2**16
    assert plan.launches[-1].partials.buffer == plan.answer.buffer


def test_the_source_shown_is_the_source_compiled_and_names_its_own_operation():
    for name, algorithm in CATALOGUE.items():
        op = algorithm.ops[-1]
        kernel = explore.plan(name, 100, 64, "int32", op).launches[0].kernel
        assert kernel.source == algorithm.source("int32", op, 64)
        assert "float32" not in kernel.source
        assert op == "sum" or (f"{op}(" in kernel.source and "+=" not in kernel.source)


@pytest.mark.parametrize("name", ["sequential", "column-mean"])
def test_a_nan_rightly_makes_a_sum_nan(name):
    report = run(name, data=np.array([[1, 2], [np.nan, 4]]))
    assert np.isnan(report.result).any()
    assert (report.findings, report.correct) == ((), True)


def test_a_block_far_down_a_table_is_drawn_in_its_rows():
    report = run("column-mean", n=20_000, block=256, show_block=312)
    assert report.story.steps and report.correct

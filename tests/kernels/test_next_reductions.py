"""The algorithms beyond the sum, and 16-bit input, through the CPU model against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine import explore
from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.schedule import Schedule
from reduction_lab.engine.core.number_types import HALVES, INPUT_TYPES
from reduction_lab.engine.kernels import CATALOGUE


def softmax(x):
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


NUMPY = {
    "row-sum": lambda x: x.sum(axis=1),
    "argmax": np.argmax,
    "welford": np.var,
    "softmax": softmax,
    "online-softmax": softmax,
    "kogge-stone": np.cumsum,
    "blelloch": lambda x: np.cumsum(x) - x.ravel(),
    "histogram": lambda x: np.bincount(x.ravel().astype(int)),
}


def run(name, **options):
    return explore.run(name, backend="model", **options)


def assert_clean(report):
    assert (report.findings, report.correct, report.trace.checked) == ((), True, "all")


@pytest.mark.parametrize("name", NUMPY)
@settings(max_examples=12)
@given(
    rows=st.integers(1, 5),
    columns=st.integers(1, 300),
    block=st.sampled_from([2, 4, 32, 256, 1024]),
    dtype=st.sampled_from(INPUT_TYPES),
)
def test_any_shape_block_and_type_matches_numpy(name, rows, columns, block, dtype):
    table = np.random.default_rng(columns).integers(0 if name == "histogram" else -20, 21, (rows, columns))
    plan = explore.plan(name, (rows, columns), block, dtype, data=table)
    expected = np.ravel(NUMPY[name](table.astype(float)))
    rounded = CATALOGUE[name].fractions
    np.testing.assert_allclose(np.ravel(model.answer(plan, Schedule())), expected, rtol=2e-5 * rounded)


@pytest.mark.parametrize("name", NUMPY)
def test_no_type_raises_a_finding_in_any_pass(name):
    for dtype in INPUT_TYPES:
        report = run(name, n="2x75", block=4, dtype=dtype)
        assert_clean(report)
        assert len(report.trace.passes) > 1 or name == "histogram"


@pytest.mark.parametrize("name", ["welford", "softmax", "online-softmax"])
@pytest.mark.parametrize("data", ["offset", "far-below"])
def test_values_far_from_zero_neither_cancel_nor_overflow(name, data):
    for block in (4, 64):
        assert_clean(run(name, n="2x200", block=block, data=data))


@pytest.mark.parametrize("name", ["softmax", "online-softmax"])
def test_a_masked_value_gets_a_share_of_zero(name):
    row = np.array([-np.inf] * 70 + [1, 1])
    for block in (2, 32):
        report = run(name, block=block, data=row)
        assert_clean(report)
        assert report.result == pytest.approx([0] * 70 + [0.5, 0.5])


@pytest.mark.parametrize("name", ["argmax", "tuned-argmax"])
def test_an_argmax_takes_the_first_of_equals_and_skips_nan(name):
    def index(values):
        return model.answer(explore.plan(name, block=32, data=values), Schedule())

    values = np.full(1100, -np.inf)
    assert index(values) == index(values * np.nan) == 0
    values[[0, 1]] = np.nan
    assert index(values) == 2
    values[[37, 48, 129, 1030]] = 5
    assert index(values) == 37


def test_a_histogram_takes_more_bins_than_shared_memory_holds():
    report = run("histogram", block=1024, dtype="int32", data=np.array([3, 20_000, 3, 8192, 8191]))
    assert_clean(report)
    assert {at: count for at, count in enumerate(report.result) if count} == {
        3: 2,
        8191: 1,
        8192: 1,
        20_000: 1,
    }


@pytest.mark.parametrize("name", [name for name, each in CATALOGUE.items() if not each.problem])
@pytest.mark.parametrize("dtype", HALVES)
def test_16_bit_input_is_added_in_float32(name, dtype):
    report = run(name, n=4099, block=64, dtype=dtype, data="ones")  # neither type can hold 4,099
    assert_clean(report)
    assert report.result == 4099
    assert not report.judge(4096.0).correct
    assert "float32(value" in report.trace.source
    assert run(name, n=70, block=32, dtype=dtype, op="max", data="falling").result == -1


def test_a_count_is_one_row_and_a_table_is_taken_whole_where_rows_do_not_matter():
    assert run("row-sum", n=10, data="arange").result == (45,)
    assert run("row-sum", data=np.arange(10).reshape(10, 1)).result == (45,)
    assert run("row-sum", n="2x5", data=np.arange(10)).result == (10, 35)
    assert run("sequential", n="2x5", data="arange").result == 45
    assert run("column-mean", n="5x2", data="arange").result == (4, 5)

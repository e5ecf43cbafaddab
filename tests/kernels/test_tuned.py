"""The tuned kernels, through the CPU model against NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine import check, explore
from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.schedule import OTHER_SCHEDULES, Schedule
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.kernels.tuned import TUNED


def whole_numbers(*shape):
    """Their sums are exact in any order."""
    return np.random.default_rng(shape).integers(-99, 100, shape)


def answer(plan, schedule=None):
    return np.ravel(model.answer(plan, schedule or Schedule()))


@pytest.mark.parametrize("name", TUNED)
@pytest.mark.parametrize(("n", "block"), [("1x1", 32), ("3x512", 32), ("37x1021", 64)])
def test_a_tuned_kernel_is_right_and_raises_no_finding(name, n, block):
    report = explore.run(name, n, block, data="offset", backend="model")
    assert (report.findings, report.correct, report.trace.checked) == ((), True, "all")


@pytest.mark.parametrize("n", [513, 1025, 5000])
def test_a_block_that_gets_no_value_does_not_spoil_the_variance(n):
    values = whole_numbers(n)
    assert answer(explore.plan("tuned-welford", block=32, data=values)) == pytest.approx([values.var()], 1e-5)


@pytest.mark.parametrize(("name", "longest"), [("tuned-softmax", 1024), ("tuned-layer-norm", 512)])
def test_a_row_that_the_block_cannot_hold_is_refused(name, longest):
    with pytest.raises(InputError, match=f"up to {longest:,}, not {longest + 1:,}. Choose a larger block"):
        explore.plan(name, longest + 1, 32)
    with pytest.raises(InputError, match="Choose (online-softmax|shorter rows)"):
        explore.plan(name, 32 * longest + 1, 1024)


@settings(max_examples=12)
@given(n=st.integers(1, 20_000), block=st.sampled_from(TUNED["tuned-scan"].blocks))
def test_the_scan_takes_any_size(n, block):
    values = whole_numbers(n)
    assert np.array_equal(answer(explore.plan("tuned-scan", block=block, data=values)), values.cumsum())


@pytest.mark.parametrize("schedule", [Schedule(), *OTHER_SCHEDULES], ids=str)
def test_the_scan_looks_back_over_more_than_32_tiles_in_any_order(schedule):
    values = whole_numbers(34 * 512 + 3)
    plan = explore.plan("tuned-scan", block=32, data=values)
    assert plan.launches[0].blocks == 35
    assert np.array_equal(answer(plan, schedule), values.cumsum())


def test_an_infinity_spoils_only_the_totals_that_include_it():
    values = whole_numbers(3000).astype(float)
    values[1301] = np.inf
    assert np.array_equal(answer(explore.plan("tuned-scan", block=64, data=values)), values.cumsum())


@settings(max_examples=12)
@given(rows=st.integers(1, 700), columns=st.integers(1, 70), block=st.sampled_from([32, 64, 256, 1024]))
def test_the_column_sums_take_any_shape(rows, columns, block):
    table = whole_numbers(rows, columns)
    plan = explore.plan("tuned-column-sum", table.shape, block, data=table)
    assert np.array_equal(answer(plan), table.sum(axis=0))


@pytest.mark.parametrize(("columns", "block"), [(1, 32), (33, 32), (512, 32), (1533, 128)])
def test_the_layer_norm_applies_each_columns_weight_and_bias(columns, block):
    rows, weight, bias = np.split(whole_numbers(5, columns), [3, 4])
    plan = explore.plan("tuned-layer-norm", rows.shape, block, data=rows)
    learnt = {"weight": weight, "bias": bias}
    buffers = tuple(replace(each, contents=learnt.get(each.name, each.contents)) for each in plan.buffers)
    normal = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + 1e-5)
    expected = np.ravel(normal * weight + bias)
    np.testing.assert_allclose(answer(replace(plan, buffers=buffers)), expected, atol=1e-4)


def test_a_pasted_copy_of_the_scan_is_checked_like_any_kernel():
    pytest.importorskip("numba_cuda")
    launch = """
values = cuda.to_device(np.ones(1500, np.float32))
tickets, notes = cuda.to_device(np.zeros(1, np.uint32)), cuda.to_device(np.zeros(12, np.uint64))
result = cuda.device_array(1500, np.float32)
tuned_scan[3, 32, 0, 2048](values, tickets, notes, result)
"""
    report = check("import numpy as np\n" + TUNED["tuned-scan"].source() + launch, backend="model")
    assert (report.verdict, report.findings) == ("correct", ())

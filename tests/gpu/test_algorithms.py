"""Every built-in kernel on the GPU: right, and cell for cell what the CPU model makes of it."""

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.number_types import INPUT_TYPES
from reduction_lab.engine.kernels import CATALOGUE, algorithm_named
from reduction_lab.engine.kernels.tuned import TUNED

VARIANTS = [(name, dtype, op) for name, a in CATALOGUE.items() for dtype in INPUT_TYPES for op in a.ops]
BLOCKS = [(name, block) for name, a in CATALOGUE.items() for block in a.blocks]
SCALAR = [name for name, a in CATALOGUE.items() if not a.problem]


def distinct(n, dtype, name=""):
    """Of both signs; 64-bit integers use their upper half."""
    random = np.random.default_rng(n)
    if name == "histogram":
        return random.integers(0, 40, n).astype(dtype)
    if "float" in dtype:
        return random.normal(size=n).astype(dtype)
    return ((random.permutation(n) - n // 3) * (2**33 + 1 if dtype == "int64" else 3)).astype(dtype)


def assert_right_and_agreed(report):
    outcome = report.trace.gpu
    assert (report.trace.origin.kind, outcome.error) == ("gpu", "")
    assert report.correct, (report.result, report.expected)
    assert report.judge(outcome.recorded_result).correct
    assert outcome.agreement.compared > 0
    assert outcome.agreement.differing == 0
    assert report.findings == ()


@pytest.mark.parametrize(("name", "dtype", "op"), VARIANTS)
def test_every_type_and_operation(name, dtype, op):
    data = distinct(5003, dtype, name)
    launches = explore.plan(name, None, 128, dtype, op, data).launches
    for shown in {(0, 0), (0, launches[0].blocks - 1), (len(launches) - 1, 0)}:
        report = explore.run(name, None, 128, dtype, op, data, 0, "gpu", *shown)
        assert_right_and_agreed(report)
    if name not in ("atomic", "welford", "softmax", "online-softmax"):  # these round in their own ways
        assert report.result == explore.run(name, None, 128, dtype, op, data, backend="model").result


@pytest.mark.parametrize(("name", "block"), BLOCKS)
def test_every_block_size_with_ragged_tails(name, block):
    for n in (1, block - 1, 2 * block + 1):
        assert_right_and_agreed(
            explore.run(name, None, block, data=distinct(n, "float32", name), backend="gpu")
        )


@pytest.mark.parametrize("name", SCALAR)
@pytest.mark.parametrize("op", ["sum", "max", "min"])
def test_nan_spoils_a_sum_and_nothing_else(name, op):
    data = distinct(300, "float32")
    data[::7] = np.nan
    report = explore.run(name, None, 64, op=op, data=data, backend="gpu")
    np.testing.assert_equal(report.result, {"sum": np.sum, "max": np.nanmax, "min": np.nanmin}[op](data))
    assert report.trace.gpu.agreement.differing == 0


def test_the_first_example():
    report = explore.run("sequential", 64, 64, "float64", data="arange", backend="gpu")
    assert report.result == 2016
    assert [step.stride for step in report.story.steps if step.stride] == [32, 16, 8, 4, 2, 1]


@pytest.mark.parametrize(
    ("name", "block"),
    [
        ("sequential", 2),
        ("up-sweep", 1024),
        ("grid-stride", 32),
        ("grid-stride", 1024),
        ("single-pass", 256),
        ("atomic", 256),
        ("column-mean", 256),
    ],
)
def test_the_largest_array(name, block, device):
    if device.memory < 3e9:
        pytest.skip("2^28 values need a larger card.")
    n = 2**28 // (explore.DEFAULT_WIDTH if CATALOGUE[name].vectors else 1)
    report = explore.run(name, n, block, "int32", data="signed", backend="gpu", show_block=77)
    assert_right_and_agreed(report)
    assert report.trace.checked == "shown-block"


def test_a_maximum_that_every_thread_raises_is_not_taken_for_a_hang():
    assert_right_and_agreed(
        explore.run("atomic", 2**22, 256, op="max", data="arange", backend="gpu", show_block=9000)
    )


def test_the_fastest_float_sum_is_the_same_every_time():
    run = gpu.run(explore.plan("single-pass", 2**22, 256, data="uniform"), None, repeats=30, seconds=30)
    assert len(run.answers) == 30
    assert len(set(run.answers)) == 1


@pytest.mark.parametrize("name", [*(name for name, a in CATALOGUE.items() if a.problem), *TUNED])
@pytest.mark.parametrize(
    ("n", "block"), [("4x32", 32), ("3x1000", 256), ("1025x1024", 32), ("7x30001", 1024)]
)
def test_the_problems_beyond_the_sum_in_every_pass(name, n, block):
    algorithm = algorithm_named(name)
    block = min(block, algorithm.blocks[-1])
    if algorithm.vectors and n == "7x30001":
        n = "30001x7"
    if name == "tuned-layer-norm":  # its threads hold half as much of a row as those of tuned-softmax
        n = {"1025x1024": "1025x512", "7x30001": "7x15001"}.get(n, n)
    launches = explore.plan(name, n, block).launches
    for index, launch in enumerate(launches):
        shown = {"show_pass": index, "show_block": launch.blocks - 1}
        assert_right_and_agreed(explore.run(name, n, block, backend="gpu", **shown))

"""The benchmark and the fastest kernel, on a real GPU. No test here judges a time."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine import bench, explore
from reduction_lab.engine.analysis.timings.ladder import LADDER
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.kernels import CATALOGUE, OPS
from reduction_lab.engine.kernels.tuned import TUNED

CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize(("n", "block"), [(70_001, 32), (2**22 + 3, 512)])
def test_the_single_pass_sum_has_the_same_bits_every_time(n, block):
    run = gpu.run(explore.plan("single-pass", n, block, data="uniform"), None, repeats=200, seconds=20)
    assert len(run.answers) == 200
    assert len(set(run.answers)) == 1
    assert run.result == pytest.approx(run.reference.expected, rel=1e-6)


@pytest.mark.parametrize(("dtype", "op"), list(product(DTYPES, OPS)))
def test_single_pass_is_right_at_ragged_sizes(dtype, op):
    for n, block in product((1, 3, 511, 8191, 8193, 3_000_001), (32, 512, 1024)):
        run = gpu.run(explore.plan("single-pass", n, block, dtype, op, "signed", seed=n), None)
        assert run.result == run.reference.expected, (n, block)


@pytest.mark.parametrize("block", [32, 128, 512])
@pytest.mark.parametrize("n", [1, 515, 8193, 3_000_001])
def test_the_look_back_scan_is_exact_in_whatever_order_its_blocks_run(n, block):
    values = np.random.default_rng(n).integers(-9, 10, n)
    run = gpu.run(explore.plan("tuned-scan", block=block, data=values), None, repeats=20, seconds=20)
    assert len(run.answers) == 20
    assert all(np.array_equal(answer.array, values.cumsum()) for answer in run.answers)


@pytest.mark.parametrize(("n", "block"), [("70001x33", 32), ("4099x1023", 512), ("1000003x3", 1024)])
def test_the_column_sums_have_the_same_bits_every_time(n, block):
    run = gpu.run(explore.plan("tuned-column-sum", n, block, data="uniform"), None, repeats=30, seconds=20)
    assert len(run.answers) == 30
    assert len(set(run.answers)) == 1
    np.testing.assert_allclose(run.result, run.reference.expected, rtol=1e-5)


@pytest.mark.parametrize(("name", "n"), [("tuned-scan", 2**24 + 3), ("tuned-column-sum", "9001x1001")])
def test_a_ragged_size_is_still_right_after_its_timed_runs(name, n):
    assert bench.time_of(name, n, 256).measurement.median_us > 0


def test_a_small_benchmark_times_every_rung(device):
    results = bench.benchmark("int64", "min", max_n=300)
    assert (results.origin.kind, results.origin.device) == ("gpu", device.name)
    assert not results.wrong
    assert results.sizes == [64, 256, 300]
    assert set(LADDER) <= set(results.at(300))
    assert all(0 < m.low_us <= m.median_us <= m.high_us for m in results.measurements)


def test_a_time_for_the_compare_page_is_live():
    timed = bench.time_of("column-mean", 1001, 64, "int32")
    assert (timed.origin.kind, timed.exact, timed.measurement.nbytes) == ("gpu", True, 1001 * 4 * 4)


def test_every_problem_beyond_the_sum_is_checked_and_timed():
    results = bench.benchmark(max_n=2**16)
    assert not results.wrong
    timed = {m.name for m in results.by_problem}
    assert timed >= {*TUNED, *(name for name, each in CATALOGUE.items() if each.problem and not each.vectors)}


@pytest.mark.parametrize("name", ["row-sum", "softmax", "blelloch", "histogram", "welford"])
@pytest.mark.parametrize(("n", "dtype"), [("3x50", "float16"), (2**20, "int32"), (1, "float64")])
def test_the_compare_page_can_time_any_problem(name, n, dtype):
    assert bench.time_of(name, n, 64, dtype).measurement.median_us > 0


@pytest.mark.parametrize(
    ("file", "options", "n", "rival"),
    [
        ("ok-shuffle-atomic.py", "--n 1000 --block 128", 2**22, "sequential"),
        ("ok-cooperative-groups.cu", "--n 1000 --block 128 --max-n 2^18", 2**18, "single-pass"),
        (
            "problems/ok-online-softmax-unscaled.cu",
            "--n 4x96 --block 32 --max-n 9600",
            9600,
            "tuned-softmax",
        ),
        ("problems/ok-scan-in-place.py", "--n 64 --block 64", 64, "blelloch"),
    ],
)
def test_an_own_kernel_is_placed_among_those_of_its_problem(command, file, options, n, rival):
    status, out, err = command("bench", str(CASES / file), *options.split(), "--json")
    assert status == 0, err
    placed = json.loads(out)
    assert (placed["origin"], placed["yours"]["n"]) == ("gpu", n), placed["notes"]
    assert rival in [each["name"] for each in placed["others"]]
    assert {each["n"] for each in placed["others"]} == {n}


def test_a_faulty_kernel_is_not_timed(command):
    status, out, err = command("bench", str(CASES / "ragged-tail.py"), "--n", "1000", "--block", "128")
    assert status == 1 and "Only a correct kernel is timed" in err and "µs" not in out

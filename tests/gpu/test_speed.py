"""The benchmark and the fastest kernel, on a real GPU. No test here judges a time."""

from itertools import product

import pytest

from reduction_lab.engine import bench, explore, gpu
from reduction_lab.engine.core.number_types import DTYPES
from reduction_lab.engine.kernels import OPS
from reduction_lab.engine.timings.ladder import LADDER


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

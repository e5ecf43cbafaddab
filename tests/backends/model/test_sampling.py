"""A sample of blocks and loop turns counts what the whole run would do."""

from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reduction_lab.engine.analysis.limits.card import h100
from reduction_lab.engine.analysis.limits.counts import LaunchCounts
from reduction_lab.engine.backends.estimate import estimate
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model.sampling import sample
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.data.patterns import Pattern
from reduction_lab.engine.core.errors import LimitError
from reduction_lab.engine.core.geometry import dim3
from reduction_lab.engine.core.plan import ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.ptx.kernel import Kernel

SOURCE = """
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define AT (blockIdx.x * blockDim.x + threadIdx.x)
#define SUM(loop, i) float s = 0; loop s += in[i]; out[AT] = s;
KERNEL(strided) { SUM(for (int i = AT; i < n; i += gridDim.x * blockDim.x), i) }
KERNEL(downward) { SUM(for (int i = n - 1 - AT; i >= 0; i -= blockDim.x), i) }
KERNEL(unequal) { SUM(for (const float* p = in; p != in + n; p++), p - in) }
KERNEL(guarded) { SUM(for (int i = threadIdx.x; i < 2 * n; i += blockDim.x) if (i < n), i) }
KERNEL(nested) { SUM(for (int r = 0; r < n / 100; r++) for (int c = AT; c < 100; c += 2), r * 100 + c) }
KERNEL(triangle) { SUM(for (int r = 0; r < n; r++) for (int c = 0; c <= r; c++), c) }
KERNEL(wrapping) { SUM(for (int i = 0, c = 0; i < n; i++, c = (c + 1) % (n / 3)), c) }
KERNEL(erratic) { SUM(for (int i = 0; i < n; i += 1 + (int)in[i] % 2), i) }
KERNEL(waits) { if (blockIdx.x) while (((volatile float*)out)[blockIdx.x - 1] == 0) {} out[blockIdx.x] = 1; }
KERNEL(merged) {
    __shared__ float tile[256];
    int t = threadIdx.x;
    for (int k = 0; k < 8; k++) tile[k * 32 + t] = in[t] + k;
    __syncthreads();
    out[t] = tile[8 * t] + tile[8 * t + 1] + tile[8 * t + 2] + tile[8 * t + 3];
}
"""


@cache
def ptx():
    return compile_cuda({"kernel.cu": SOURCE}, "strided", "", 75).ptx


def plan(name, n, grid=1, block=32):
    buffers = (
        Buffer("in", "float32", (n,), "input", Pattern("digits")),
        Buffer("out", "float32", (grid * block,), "output"),
    )
    args = ArrayArg("in"), ArrayArg("out"), ScalarArg(n, "int32")
    launch = Launch(dim3(grid), dim3(block), 0, Kernel(name, name, "cuda", SOURCE, ptx()), args)
    return Plan(name, buffers, (launch,), None, None)


def accesses(planned):
    return LaunchCounts(next(sample(planned)), h100(), set()).accesses


def loads(planned):
    return sum(each.total(each.per_request(each.request)) for each in accesses(planned) if each.is_load)


@settings(max_examples=15)
@example("guarded", 544, 1, 32)
@given(
    st.sampled_from(["strided", "downward", "guarded"]),
    st.integers(1, 3000),
    st.integers(1, 4),
    st.sampled_from([32, 80]),
)
def test_leaving_turns_out_changes_no_count(name, n, grid, block):
    planned = plan(name, n, grid, block)
    totals, found = execute(planned, backend="model").totals, accesses(planned)
    assert sum(each.requests for each in found) == totals.requests
    assert sum(each.total(each.sectors) for each in found) == totals.sectors


@pytest.mark.parametrize(
    ("name", "n", "count"),
    [
        ("strided", 2**28 - 3, 2**28 - 3),
        ("unequal", 2**28 - 1, 2**28 - 1),
        ("nested", 10**8, 10**8 // 2),
        ("wrapping", 10**6, 10**6),
    ],
)
def test_one_thread_is_counted_through_millions_of_turns(name, n, count):
    (taken,) = sample(planned := plan(name, n, block=1))
    assert len(taken.sites) < 5000 and not taken.strays
    assert loads(planned) == count


def test_a_loop_whose_turns_grow_is_watched_at_several_places():
    assert loads(plan("triangle", 10_000, block=1)) == pytest.approx(10_000**2 / 2, rel=0.15)


def test_a_few_blocks_stand_for_the_grid():
    assert loads(plan("strided", 2**24 + 5, 1000, 256)) == pytest.approx(2**24, rel=0.01)


def test_a_loop_with_no_steady_counter_is_refused_with_its_line():
    with pytest.raises(LimitError, match="around line 12"):
        estimate(plan("erratic", 2**28), seconds=0.2)


def test_a_wait_for_a_block_outside_the_sample_is_cut_short_and_said():
    assert estimate(plan("waits", 1, grid=1000, block=1)).waits == (13,)


def test_neighbouring_shared_loads_count_as_the_one_that_the_assembler_makes():
    """Nsight Compute counts 4 conflicts for these loads."""
    assert sum(each.total(each.replays) for each in accesses(plan("merged", 32))) == 4

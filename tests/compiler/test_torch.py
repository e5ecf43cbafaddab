"""Kernels of PyTorch extensions, which are checked with no PyTorch installed."""

import pytest


def test_sizes_and_strides_travel_in_an_accessor(check, case):
    report = check(case("frameworks/ok-torch-accessor.cu"), n="4x300", block=128)
    assert (report.verdict, report.trace.op) == ("correct", "sum")


def test_an_accessor_that_is_overrun_is_a_finding(check, case):
    source = case("frameworks/ok-torch-accessor.cu").replace("c < x.size(1)", "c <= x.size(1)")
    finding = check(source, n="4x300", block=128).findings[0]
    assert (finding.kind, finding.line) == ("oob-global", 6)


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
def test_a_dispatched_kernel_is_checked_in_each_type(check, case, dtype):
    report = check(case("torch/dispatch.cu"), n="3x20", dtype=dtype)
    assert (report.verdict, report.trace.dtype, report.trace.passes[0].threads) == ("correct", dtype, 64)


def test_a_plain_add_in_place_of_the_atomic_races(check, case):
    source = case("torch/dispatch.cu").replace(
        "gpuAtomicAdd(&y[blockIdx.x], total)", "y[blockIdx.x] += total"
    )
    assert "race-global" in check(source, n="3x70").kinds


def test_a_kernel_in_a_string_for_load_inline(check, case):
    report = check(case("torch/inline.py"))
    assert (report.verdict, report.trace.dtype) == ("correct", "float16")

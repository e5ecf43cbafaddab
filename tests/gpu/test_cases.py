from pathlib import Path

import pytest

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.engine.own.checker.run import check
from reduction_lab.tests.gpu.cases import CASES, read

PASTED = Path(__file__).with_name("pasted")
IDIOMS = {
    "block_reduce": ("library.cu", {"dtype": "float32"}),
    "grid_barrier": ("whole_grid.cu", {"dtype": "float32"}),
    "calls_and_swaps": ("idioms.cu", {"dtype": "float64"}),
    "warp_instruction": ("idioms.cu", {"dtype": "int32"}),
    "shared_atomics": ("idioms.cu", {"dtype": "int32"}),
    "wide_dot": ("idioms.cu", {"dtype": "float32", "op": "dot", "data": "uniform"}),
    "spin_lock": ("idioms.cu", {"dtype": "int32"}),
    "local_array": ("local_array.py", {"dtype": "float32", "grid": 2}),
}


def idiom(kernel):
    file, options = IDIOMS[kernel]
    launch = {"filename": file, "kernel": kernel, "n": 1000, "block": 128, "grid": 8, "result": "first"}
    return (PASTED / file).read_text(encoding="utf-8"), launch | options


def assert_clean(report):
    outcome = report.trace.gpu
    assert (report.trace.origin.kind, report.findings, report.correct) == ("gpu", (), True)
    assert outcome.agreement.differing == 0 < outcome.agreement.compared
    assert report.result == pytest.approx(outcome.model_result, rel=1e-6)


@pytest.mark.parametrize("name", CASES)
def test_a_gpu_changes_no_diagnosis(name):
    source, options, expected = read(name)
    report = check(source, backend="gpu", repeats=20, **options)
    assert set(expected) <= {finding.kind for finding in report.findings}
    if not expected:
        assert_clean(report)


@pytest.mark.parametrize("kernel", IDIOMS)
def test_each_idiom_is_recorded_and_agrees_with_the_model(kernel, device):
    if kernel == "warp_instruction" and device.capability < (8, 0):
        pytest.skip("__reduce_add_sync came with Ampere.")
    source, options = idiom(kernel)
    assert_clean(check(source, backend="gpu", repeats=20, **options))


def test_a_grid_too_large_for_its_barrier_is_the_drivers_error():
    source, options = idiom("grid_barrier")
    run = gpu.run(prepare(source, **options | {"grid": 65536}).plan)
    assert run.error.startswith("CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE")

"""Pasted kernels on the GPU."""

import json
from pathlib import Path

import pytest

from reduction_lab.engine.own.checker.run import check

CASES = Path(__file__).parents[1] / "cases"
PROGRAM = Path(__file__).parents[1] / "compiler" / "kernels.cu"
MODEL_KERNELS = Path(__file__).parents[1] / "backends" / "model" / "kernels"
REPEATS = 20


def run_case(path, backend):
    settings = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    settings = {name: value for name, value in settings.items() if name not in ("expect", "line", "why")}
    return check(path.read_bytes(), backend=backend, repeats=REPEATS, seconds=60, **settings)


@pytest.mark.parametrize("path", sorted(CASES.glob("ok-*.[pc][yu]")), ids=lambda path: path.stem)
def test_a_correct_case_gives_the_models_result(path):
    report = run_case(path, "gpu")
    assert (report.trace.origin.kind, report.exit_status) == ("gpu", 0)
    ((answer, runs),) = report.trace.gpu.histogram
    assert answer == run_case(path, "model").result
    assert 1 < runs <= REPEATS  # on a busy card, repeats stop at their time limit


@pytest.mark.parametrize("kernel", ["struct", "span", "lock", "vectors", "swap", "variable", "smallest"])
def test_every_kind_of_parameter_reaches_the_gpu(kernel):
    report = check(PROGRAM.read_bytes(), kernel=f"ok_{kernel}", n=200, block=64, backend="gpu", repeats=2)
    assert (report.trace.origin.kind, report.result) == ("gpu", report.expected)


def test_a_paste_that_faults_does_not_stop_the_next():
    faulted = run_case(CASES / "no-shared-bytes.cu", "gpu")
    assert faulted.trace.gpu.error and faulted.findings[0].kind == "oob-shared"
    after = run_case(CASES / "ok-shuffle-atomic.py", "gpu")
    assert (after.trace.origin.kind, after.correct) == ("gpu", True)


def test_numbas_grid_barrier_runs_on_the_gpu():
    source = (MODEL_KERNELS / "grid_barrier_in_numba.py").read_bytes()
    report = check(source, n=2048, block=64, backend="gpu")
    assert (report.trace.origin.kind, report.verdict) == ("gpu", "correct")
    assert [answer for answer, _ in report.trace.gpu.histogram] == [report.expected]

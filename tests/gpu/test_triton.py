from pathlib import Path

import pytest

from reduction_lab.engine.own.checker.run import check

pytest.importorskip("triton")
CASES = Path(__file__).parents[1] / "cases"
KERNELS = """column_sums row_argmax running_total whole_sum short_sum softmax_in_place largest row_min
    rms_norm partial_dots transpose online_logsumexp"""
CORRECT = [
    *((f"frameworks/ok-triton-{name}.py", None) for name in ("sum", "row-max", "softmax")),
    *(("triton/correct.py", kernel) for kernel in KERNELS.split()),
    ("triton/autotuned.py", None),
    ("frameworks/ok-torch-accessor.cu", None),
    ("torch/dispatch.cu", None),
    ("torch/inline.py", None),
]


@pytest.mark.parametrize(("file", "kernel"), CORRECT)
def test_the_recorded_values_equal_the_models(file, kernel):
    report = check((CASES / file).read_text(encoding="utf-8"), kernel=kernel, backend="gpu", repeats=20)
    agreement = report.trace.gpu.agreement
    assert (report.trace.origin.kind, report.verdict) == ("gpu", "correct")
    assert agreement.differing == 0 < agreement.compared

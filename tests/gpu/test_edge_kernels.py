"""The model's edge-case kernels, recorded on the device."""

import pytest

from reduction_lab.tests.backends.model.test_kernels import KERNELS, checked


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_the_gpu_gets_the_same_diagnosis(path):
    report, (kind, *_) = checked(path, backend="auto")
    if kind != "none":
        assert report.findings[0].kind == kind, report
        return
    assert report.correct and not report.findings, report
    if "cudaCGSynchronize" not in report.trace.ptx:  # which needs the device runtime library linked in
        assert report.trace.origin.kind == "gpu", report.trace.origin.note
        assert report.trace.gpu.agreement.differing == 0 < report.trace.gpu.agreement.compared

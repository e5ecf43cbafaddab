"""Halves, CUB, cooperative groups and the math library: the log of each agrees with the model."""

import pytest

from reduction_lab.tests.backends.model.test_libraries import DIGITS, KERNELS, report_of


@pytest.mark.parametrize(("file", "capability", "name"), KERNELS)
def test_the_gpu_computes_what_the_model_does(file, capability, name, device):
    if divmod(capability, 10) > device.capability:
        pytest.skip("It needs a newer card.")
    report = report_of(file, capability, name, backend="gpu")
    assert (report.trace.origin.kind, report.result, report.trace.hazards) == ("gpu", DIGITS.sum(), ())
    # Approximate functions leave other remainders; of several warps, the last to arrive does the adding.
    if file != "functions" and not any(
        word in name for word in ("warps", "scan", "sync") if file == "groups"
    ):
        assert report.trace.gpu.agreement.differing == 0 < report.trace.gpu.agreement.compared

import pytest

from reduction_lab.engine.backends import gpu, model
from reduction_lab.engine.backends.model.schedule import Schedule
from reduction_lab.tests.gpu import instructions


@pytest.mark.parametrize("case", instructions.CASES)
def test_the_model_computes_what_this_gpu_does(case, device):
    if case in instructions.NEWER and device.capability < (9, 0):
        pytest.skip("It needs sm_90.")
    plan = instructions.plan(case)
    hardware = gpu.run(plan, None).result
    assert instructions.differences(case, hardware, model.answer(plan, Schedule())) == []

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.gpu import device, driver
from reduction_lab.engine.core.errors import WorkerError


def test_the_first_card_that_is_new_enough_is_chosen(cuda):
    cuda.version, cuda.cards = 12040, [("GTX 1080", 6, 1), ("T4", 7, 5), ("A100", 8, 0)]
    found = device.probe()
    assert (found.name, found.capability, found.driver, found.ordinal) == ("T4", (7, 5), (12, 4), 1)


@pytest.mark.parametrize(
    ("change", "reason", "fix"),
    [
        ({"version": 11080}, "CUDA 11.8", "525 or newer"),
        ({"cards": [("V100", 7, 0)]}, "V100 is too old", "7.5 or more"),
        ({"cards": []}, "finds no GPU", "nvidia-smi -L"),
        ({"failing": {"cuInit": 100}}, "finds no GPU", "--gpus all"),
        ({"failing": {"cuDriverGetVersion": 34}}, "stub library", "LD_LIBRARY_PATH"),
        ({"failing": {"cuInit": 803}}, "different versions", "Restart"),
        ({"failing": {"cuInit": 999}}, "CUDA_ERROR_UNKNOWN", "install the driver again"),
        ({"failing": {"cuDevicePrimaryCtxRetain": 46}}, "taken by other programs", "nvidia-smi"),
    ],
)
def test_each_absence_has_its_reason_and_fix(cuda, change, reason, fix):
    vars(cuda).update(change)
    found = device.probe()
    assert reason in found.reason
    assert fix in found.fix
    assert found.persistent == ("taken" not in reason)


def test_hidden_cards_are_blamed_on_the_variable(cuda, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    cuda.failing["cuInit"] = 100
    assert "CUDA_VISIBLE_DEVICES is set to ''" in device.probe().reason


def test_without_a_driver_no_worker_starts_and_a_run_is_refused(monkeypatch):
    monkeypatch.setattr(driver, "library", driver.library.__wrapped__)
    monkeypatch.setattr(driver, "LIBRARY", "no-such-library")
    monkeypatch.setattr(gpu, "_found", None)
    monkeypatch.setattr(gpu.WORKER, "call", lambda *_, **__: pytest.fail("A worker was asked."))
    assert isinstance(gpu.find_device(), gpu.Absent)
    with pytest.raises(gpu.GpuError, match="NVIDIA"):
        gpu.run(explore.plan())


def test_a_driver_that_hangs_is_an_absence_and_is_asked_again(cuda, monkeypatch):
    def hang(*_, **__):
        raise WorkerError("The GPU worker did not finish.")

    monkeypatch.setattr(gpu, "_found", None)
    monkeypatch.setattr(gpu.WORKER, "call", hang)
    assert "did not answer" in gpu.find_device().reason
    monkeypatch.setattr(gpu.WORKER, "call", lambda function, **_: function())
    assert gpu.find_device().name == "Test card"
    monkeypatch.setattr(gpu.WORKER, "call", hang)
    assert gpu.find_device().name == "Test card"

import pytest

from reduction_lab.engine.backends import gpu


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(gpu, "find_device", lambda: gpu.Absent("No card here.", "Get one."))


@pytest.fixture
def card(monkeypatch):
    device = gpu.Device("Test card", (8, 6), 8 << 30, 40, 4 << 20, 99 << 10, (13, 0))
    monkeypatch.setattr(gpu, "find_device", lambda: device)
    return device

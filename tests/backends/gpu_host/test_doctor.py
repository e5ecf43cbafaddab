import shutil

import pytest

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.cli import doctor
from reduction_lab.engine.core.errors import WorkerError


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(gpu, "find_device", lambda: gpu.Absent("No card [here].", "Buy one."))


@pytest.fixture
def no_nvcc(monkeypatch):
    def absent():
        raise doctor.MissingToolError("No nvcc.", "Fetch it.")

    monkeypatch.setattr(doctor, "find_nvcc", absent)


@pytest.fixture
def no_wheels(monkeypatch, no_nvcc):
    monkeypatch.setattr(doctor, "_version", lambda _: "")


def by_name(outcome):
    return {check["name"]: check for check in outcome.json["checks"]}


def test_the_compilers_and_the_model_really_run(command, no_gpu):
    pytest.importorskip("numba_cuda")
    outcome = command("doctor", "--json")
    checks = by_name(outcome)
    assert outcome.status == 0
    assert (outcome.json["ok"], outcome.json["backend"], outcome.json["gpu"]) == (True, "model", None)
    assert [checks[name]["status"] for name in ("CPU model", "Numba compiler", "C++ compiler")] == ["ok"] * 3
    assert checks["C++ programs"]["status"] == ("ok" if shutil.which("g++") else "absent")
    assert "2016" in checks["CPU model"]["found"]


def test_what_is_absent_gets_a_fix_and_is_no_failure(command, no_gpu, no_wheels, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REDUCTION_LAB_CACHE", str(tmp_path / "file" / "cache"))
    outcome = command("doctor")
    assert outcome.status == 0
    for words in ("No card [here].", "Buy one.", "REDUCTION_LAB_CACHE", "will run on the CPU model"):
        assert words in outcome.out
    absent = [check for check in by_name(command("doctor", "--json")).values() if check["status"] == "absent"]
    assert len(absent) == 6
    assert all(check["fix"] for check in absent)


def test_too_new_a_numpy_is_named_with_the_command_that_mends_it(command, no_gpu, no_nvcc, monkeypatch):
    monkeypatch.setattr(doctor, "_version", lambda name: "1" if name == "numba-cuda" else "")
    monkeypatch.setattr(doctor.np, "__version__", "2.5.2")
    outcome = command("doctor", "--json")
    check = by_name(outcome)["Numba compiler"]
    assert (outcome.status, outcome.json["ok"], check["status"]) == (1, False, "broken")
    assert "NumPy 2.5.2" in check["found"]
    assert '"numpy<2.5"' in check["fix"]


def test_a_gpu_that_cannot_run_a_kernel_is_broken(command, no_wheels, monkeypatch):
    def die(*_, **__):
        raise WorkerError("The worker process died.")

    monkeypatch.setattr(gpu, "find_device", lambda: gpu.Device("T4", (7, 5), 16 * 10**9, 40, 0, 0, (12, 4)))
    monkeypatch.setattr(gpu, "run", die)
    outcome = command("doctor")
    assert outcome.status == 1
    for words in ("supports CUDA 12.4", "The worker process died.", "These need fixing: GPU."):
        assert words in outcome.out

"""A context that dies while idle, as in a laptop's sleep, costs no run."""

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.worker import Worker
from reduction_lab.tests.backends.gpu_host import dying


@pytest.fixture(scope="module")
def process():
    worker = Worker("GPU worker on a stand-in", warm=dying.warm)
    yield worker
    worker.stop()


@pytest.fixture
def worker(process, monkeypatch):
    monkeypatch.setattr(gpu, "WORKER", process)
    monkeypatch.setattr(gpu, "_found", process.call(gpu.current))
    return process


@pytest.mark.parametrize(
    "death",
    [
        (dying.fail, "cuCtxSynchronize", "cuStreamQuery"),
        (dying.fail, "cuMemAlloc_v2"),
        (dying.forget_the_card,),
    ],
    ids=["seen at once", "seen in the run", "never started"],
)
def test_the_run_that_meets_it_goes_through_in_a_new_process(worker, death):
    worker.call(*death)
    dead = worker.pid
    run = gpu.run(explore.plan(data="arange"), None, progress=lambda fraction: None)
    assert (run.error, run.device, len(run.answers)) == ("", "Test card", 1)
    alive = worker.pid
    gpu.run(explore.plan(), None)
    assert dead != alive == worker.pid


def test_a_driver_that_stays_broken_is_reported(worker):
    with pytest.raises(gpu.GpuError, match=r"driver failed \(CUDA_ERROR_UNKNOWN.*nvidia-smi"):
        gpu.call(dying.always_fail)

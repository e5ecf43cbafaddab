from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.tests.gpu.dying import kill_context


def test_a_context_that_died_while_idle_costs_no_run():
    plan = explore.plan("sequential", 64, 64, "float64", data="arange")
    assert gpu.run(plan).result == 2016
    dead = gpu.WORKER.pid
    assert gpu.WORKER.call(kill_context).startswith("CUDA_ERROR_")
    assert gpu.WORKER.pid == dead
    run = gpu.run(plan)
    assert (run.error, run.result, run.recorded_result) == ("", 2016, 2016)
    assert gpu.WORKER.pid != dead

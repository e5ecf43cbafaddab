import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.errors import InputError, LimitError
from reduction_lab.engine.core.plan import Buffer
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.tests.gpu.specimens import specimen


def assert_the_next_run_works():
    run = gpu.run(explore.plan("sequential", 64, 64, "float64", data="arange"))
    assert (run.error, run.result, run.recorded_result) == ("", 2016, 2016)


def with_ptx(plan, edit):
    launch = plan.launches[0]
    kernel = replace(launch.kernel, ptx=edit(launch.kernel.ptx))
    return replace(plan, launches=(replace(launch, kernel=kernel),))


def test_two_passes_leave_their_partial_sums(device):
    plan = explore.plan("sequential", 20_000, 256, "int32")
    values = plan.inputs[0].values()
    run = gpu.run(plan)
    assert run.device == device.name
    assert run.result == run.reference.expected == values.sum()
    assert run.partials[0].tolist() == [values[i : i + 256].sum() for i in range(0, 20_000, 256)]
    assert run.partials[1].tolist() == [values.sum()]


def test_device_variables_last_through_a_run_and_no_longer():
    for _ in range(2):
        run = gpu.run(specimen("keeps_state", block=1, launches=2), Shown(1, 0), repeats=3)
        assert run.answers == (1142,) * 3
        assert run.recorded_result == 1142


def test_every_repeat_starts_from_fresh_buffers():
    assert gpu.run(specimen("chatty"), repeats=20).answers == (528,) * 20


def test_a_race_loses_updates():
    run = gpu.run(specimen("racy", 256, 256), repeats=200)
    assert len(run.answers) == 200
    assert max(run.answers) < run.reference.expected


def test_a_block_can_have_all_the_cards_shared_memory(device):
    most = device.shared_bytes
    run = gpu.run(specimen("last_dynamic_cell", most // 4, 1, shared_bytes=most))
    assert (run.result, run.recorded_result) == (1, 1)


@pytest.mark.parametrize(
    ("name", "n", "error"),
    [
        ("far_out_of_bounds", 32, "CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("last_dynamic_cell", 4096, "CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("misaligned", 33, "CUDA_ERROR_MISALIGNED_ADDRESS"),
        ("traps", 32, "CUDA_ERROR_"),
        ("never_ends", 32, "The kernel hung"),
    ],
)
def test_a_fault_costs_one_worker(name, n, error):
    run = gpu.run(specimen(name, n), seconds=1)
    assert run.error.startswith(error)
    assert (run.result, run.log, run.reference.expected) == (None, None, n * (n + 1) // 2)
    assert_the_next_run_works()


def leftovers():
    plan = specimen("snoops", 8192, 256, 1000, shared_bytes=4 * 8192)
    unwritten = Buffer("in", "int32", (8192,), "scratch", None)
    return gpu.run(replace(plan, buffers=(unwritten, plan.buffer("out"))), None).result


def test_the_next_kernel_finds_none_of_a_users_own_numbers():
    assert (
        gpu.run(explore.plan("sequential", None, 256, "int32", "max", np.full(100_000, 424242))).result
        == 424242
    )
    assert leftovers() == 0


@pytest.mark.parametrize(
    ("variable", "value", "origin"),
    [("CUDA_VISIBLE_DEVICES", "", "model"), ("CUDA_DISABLE_PTX_JIT", "1", "gpu")],
)
def test_a_hidden_card_or_a_driver_with_no_assembler_still_gives_a_run(variable, value, origin):
    command = [sys.executable, "-m", "reduction_lab.engine.cli", "run", "--data", "arange", "--json"]
    environment = {**os.environ, variable: value, "CUDA_CACHE_DISABLE": "1"}
    run = json.loads(subprocess.check_output(command, env=environment))
    assert (run["origin"], run["result"]) == (origin, 2016)
    assert origin == "gpu" or variable in run["notes"][0]


def test_a_killed_worker_costs_no_run():
    assert_the_next_run_works()
    psutil.Process(gpu.WORKER.pid).kill()
    assert_the_next_run_works()


@pytest.mark.parametrize(
    ("launch", "cause"),
    [
        ({"block": 2048}, "block of"),
        ({"block": (64, 32)}, "at most 1024 threads"),
        ({"grid": (1, 70_000)}, "grid of"),
        ({"shared_bytes": 1 << 20}, "dynamic shared memory"),
    ],
)
def test_an_impossible_launch_names_its_cause(launch, cause):
    with pytest.raises(LimitError, match=cause):
        gpu.run(specimen("racy", **launch))
    assert_the_next_run_works()


def test_arrays_larger_than_the_card_are_refused(device):
    plan = specimen("racy")
    huge = Buffer("huge", "int32", (device.memory,), "scratch", None)
    with pytest.raises(LimitError, match="GB free"):
        gpu.run(replace(plan, buffers=(*plan.buffers, huge)))
    assert_the_next_run_works()


def test_a_block_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        gpu.run(specimen("racy", grid=2), Shown(0, 2))


def test_ptx_from_a_newer_compiler_loads():
    plan = with_ptx(specimen("chatty"), lambda ptx: ptx.replace(".version ", ".version 99.0 // "))
    assert gpu.run(plan).result == 528


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("sm_75", "sm_990", "capability 99.0"), ("ret;", "nonsense;", "cannot assemble")],
)
def test_ptx_that_the_card_cannot_run_is_explained(old, new, cause):
    with pytest.raises(gpu.GpuError, match=cause):
        gpu.run(with_ptx(specimen("racy"), lambda ptx: ptx.replace(old, new)))
    assert_the_next_run_works()

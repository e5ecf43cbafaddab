from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.gpu import module
from reduction_lab.engine.backends.gpu.launch import LoadedPlan, syncs_grid
from reduction_lab.engine.backends.gpu.runner import run_here
from reduction_lab.engine.core.errors import LimitError
from reduction_lab.engine.core.plan import ArrayArg, Buffer
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.core.trace.data import Shown


def with_buffers(*buffers):
    plan = explore.plan(data="arange")
    return replace(plan, buffers=(*plan.buffers, *buffers))


def test_buffers_are_set_unless_unwritten_and_are_freed(cuda):
    contents = {"unwritten": None, "zeros": 0, "sevens": 7}
    plan = with_buffers(*(Buffer(name, "uint8", (3,), "scratch", c) for name, c in contents.items()))
    with LoadedPlan(plan) as loaded:
        loaded.reset()
        held = [loaded.read(ArrayArg(name), 9).tolist() for name in contents]
        assert held == [[0xAB] * 3, [0] * 3, [7] * 3]
        assert loaded.read(ArrayArg(plan.inputs[0].name, start=62), 9).tolist() == [62, 63]
    assert not cuda.memory


def test_a_users_own_numbers_are_wiped_afterwards(cuda):
    run_here(explore.plan(data=np.arange(1, 65)), Shown(), 1, 1)
    assert len(cuda.freed) == 3
    assert not any(any(block) for block in cuda.freed)
    assert ".entry scrub" in cuda.images[-1]


def test_too_little_memory_is_explained_and_leaks_nothing(cuda):
    with pytest.raises(LimitError, match=r"need 4 GB of memory, and the Test card has 0\.0671 GB free"):
        LoadedPlan(with_buffers(Buffer("huge", "int32", (10**9,), "scratch")))
    assert not cuda.memory


def test_another_size_or_block_assembles_nothing(cuda):
    for n, block, shown in ((64, 64, Shown()), (5000, 256, Shown(0, 7)), (5000, 32, Shown(1, 2))):
        run_here(explore.plan("sequential", n, block), shown, 1, 1)
    assert ["%log_on" in image for image in cuda.images] == [False, True]


def test_repeats_launch_every_pass_and_can_be_cancelled(cuda):
    plan = explore.plan("sequential", 5000, 256)
    assert len(run_here(plan, None, 5, 60).answers) == 5
    assert cuda.launches == 10

    def cancel(fraction):
        if fraction > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(plan, None, 5, 60, cancel)
    assert not cuda.memory


@pytest.mark.parametrize(
    ("status", "error"), [(700, "CUDA_ERROR_ILLEGAL_ADDRESS: "), (600, "The kernel hung")]
)
def test_a_fault_or_hang_is_an_outcome_and_retires_the_process(cuda, status, error):
    cuda.failing["cuStreamQuery"] = status
    run = run_here(explore.plan(data="arange"), Shown(), 3, 0.01)
    assert run.error.startswith(error)
    assert (run.result, run.reference.expected, cuda.retired) == (None, 2016, True)
    assert bool(cuda.memory) == (status == 600), "Freeing would wait for a hung kernel."


@pytest.mark.parametrize(
    ("cuda_version", "expected"),
    [
        ((12, 0), "8.0"),
        ((12, 5), "8.5"),
        ((12, 6), "8.5"),
        ((12, 8), "8.7"),
        ((13, 0), "9.0"),
        ((14, 1), "9.5"),
    ],
)
def test_ptx_claims_no_newer_a_version_than_the_driver_reads(cuda_version, expected):
    ptx = "// made by 13.5\n\n.version {}\n.target sm_75\n"
    assert module.for_driver(ptx.format("9.5"), cuda_version) == ptx.format(expected)


def test_the_wheels_assemble_what_the_driver_cannot(cuda):
    pytest.importorskip("cuda.bindings.nvjitlink")
    cuda.failing["cuModuleLoadDataEx"] = 218
    module.load(explore.plan().launches[0].kernel.ptx)
    assert cuda.images[0].startswith(b"\x7fELF")


def test_only_a_kernel_that_syncs_its_grid_is_launched_cooperatively():
    ptx = ".visible .entry sum_all(\n) { mov.u32 %r, %envreg1; }\n.visible .entry sum(\n) { ret; }\n"
    assert [syncs_grid(Kernel("", entry, "cuda", "", ptx)) for entry in ("sum_all", "sum")] == [True, False]
    assert syncs_grid(Kernel("", "sum", "cuda", "", ".func wait() { mov.u32 %r, %envreg1; }" + ptx))


def test_device_variables_are_found_in_every_form():
    ptx = """
.global .align 4 .u32 count;
.visible .global .align 4 .b8 table[8] = {1, 2};
.common .global .align 8 .u64 $env;
.global .attribute(.managed) .align 4 .f32 grid[2][3];
.const .align 4 .u32 fixed = 1;
    ld.global.u32 %r1, [count];
"""
    assert module.global_variables(ptx) == {"count": False, "table": True, "$env": False, "grid": False}


def test_a_long_answer_gets_its_reference_from_the_caller(cuda, monkeypatch):
    plan = explore.plan("kogge-stone", gpu.LONG_ANSWER, 256, "int32")
    monkeypatch.setattr(gpu, "find_device", lambda: None)
    monkeypatch.setattr(
        gpu, "call", lambda function, *args, seconds, progress, **more: function(*args, **more)
    )
    run = gpu.run(plan, None, repeats=2)
    assert run.reference.expected == tuple(np.cumsum(plan.inputs[0].values()).tolist())
    assert run.answers[0] is run.answers[1]

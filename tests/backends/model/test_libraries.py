"""NVIDIA's headers, as compiled for two generations: the right sum, each input once, and no false alarm."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model import gpu_overlay
from reduction_lab.engine.backends.model.machine import memory
from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.ptx.kernel import Kernel
from reduction_lab.engine.core.ptx.parser import parse
from reduction_lab.engine.core.trace.file import dumps

pytest.importorskip("numba_cuda")
SOURCES = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("libraries").iterdir())}
NAMES = {file: re.findall(r"^KERNEL\((\w+)", source, re.M) for file, source in SOURCES.items()}
BUILDS = [("halves", 75), ("groups", 75), *((file, 90) for file in SOURCES)]
KERNELS = [(file, capability, name) for file, capability in BUILDS for name in NAMES[file]]
DIGITS = np.random.default_rng(0).integers(0, 10, 2048)


@cache
def ptx(file, capability):
    output = compile_cuda({"kernel.cu": SOURCES[file]}, NAMES[file][0], "", capability)
    assert output.ptx, output.log
    return output.ptx


def report_of(file, capability, name, backend="model"):
    kernel = with_facts(Kernel(name, name, "cuda", SOURCES[file], ptx(file, capability)))
    buffers = (
        Buffer("in", name.partition("_")[0], (2048,), "input", DIGITS),
        Buffer("out", "float32", (1,), "output"),
    )
    launch = Launch((2, 1, 1), (128, 1, 1), 0, kernel, (ArrayArg("in"), ArrayArg("out")))
    # These sums are not made of their inputs by addition alone.
    problem = None if file == "functions" or "counted" in name else problems()["sum"]
    return Report(
        execute(Plan(name, buffers, (launch,), problem, Answer.at("out")), backend=backend, thorough=True)
    )


@pytest.mark.parametrize(("file", "capability", "name"), KERNELS)
def test_a_correct_kernel_is_clean(file, capability, name):
    trace = report_of(file, capability, name).trace
    assert (trace.result, trace.hazards, trace.unfinished) == (DIGITS.sum(), (), "")


def test_what_a_gpu_is_compared_with_does_not_depend_on_where_arrays_lie(monkeypatch):
    name = "uint8_counted_by_sorting"
    usual = report_of("cub", 90, name).trace
    monkeypatch.setattr(memory, "_NEAR_BITS", 22)
    moved = report_of("cub", 90, name).trace.events.bits != usual.events.bits
    loose = gpu_overlay._unpredictable(usual.events, usual.arrays, parse(usual.ptx, name))
    assert moved.sum() == 2048 and loose[moved].all() and loose.mean() < 0.5


@pytest.mark.parametrize("name", ["float16_streamed", "bfloat16_streamed"])
def test_each_packed_half_is_an_input_of_its_own_in_a_saved_run(name):
    report = open_saved_run(dumps(report_of("halves", 90, name).trace))
    inputs = report.story.strips[0]
    assert report.trace.inputs.tolist() == DIGITS.tolist() and inputs.dtype == name.partition("_")[0]
    assert report.story.numbers(-1, inputs) == DIGITS[:1024].tolist()

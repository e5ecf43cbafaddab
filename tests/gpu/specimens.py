"""Plans for the kernels of specimens.cu."""

from functools import cache
from pathlib import Path

import numpy as np

from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.geometry import dim3
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.ptx.kernel import Kernel

SOURCE = Path(__file__).with_suffix(".cu").read_text(encoding="utf-8")


@cache
def kernel(name):
    output = compile_cuda({"kernel.cu": SOURCE}, name, "", 75)
    assert output.ptx, output.log
    return with_facts(Kernel(name, output.entry, "cuda", SOURCE, output.ptx))


def specimen(name, n=32, block=32, grid=1, shared_bytes=0, launches=1):
    """Its input counts from 1 to n."""
    values = Buffer("in", "int32", (n,), "input", np.arange(1, n + 1))
    args = (ArrayArg("in"), ArrayArg("out"), ScalarArg(n, "int32"))
    launch = Launch(dim3(grid), dim3(block), shared_bytes, kernel(name), args)
    buffers = (values, Buffer("out", "int32", (1,), "output"))
    return Plan(name, buffers, (launch,) * launches, problems()["sum"], Answer.at("out"))

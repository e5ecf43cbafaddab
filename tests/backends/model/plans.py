"""A few lines of CUDA C++ as a plan, with nothing inferred: `k(in, out, n)`, where `out` starts at zero."""

from functools import cache

from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.ptx.kernel import Kernel


@cache
def kernel_of(body, declarations):
    source = f"{declarations}\n__global__ void k(const float *in, float *out, int n) {{\n{body}\n}}"
    output = compile_cuda({"kernel.cu": source}, "k", "", 75)
    assert output.ptx, output.log
    return with_facts(Kernel("k", output.entry, "cuda", source, output.ptx))


def plan_of(body, values, block, grid=1, declarations="", shared_bytes=0):
    buffers = (
        Buffer("in", "float32", values.shape, "input", values),
        Buffer("out", "float32", values.shape, "output"),
    )
    args = ArrayArg("in"), ArrayArg("out"), ScalarArg(len(values), "int32")
    launch = Launch((grid, 1, 1), (block, 1, 1), shared_bytes, kernel_of(body, declarations), args)
    return Plan("k", buffers, (launch,), None, Answer.at("out", "vector", len(values)))

"""Kernels with their calls, read from the .cu files beside this one.

A kernel follows comment lines such as `// call: grid=8 block=32 x=input[8x100] out=output[8] n=100`.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.data.patterns import Pattern
from reduction_lab.engine.core.geometry import dim3
from reduction_lab.engine.core.plan import ArrayArg, Buffer, Launch, Plan, ScalarArg
from reduction_lab.engine.core.ptx.kernel import Kernel

needs_compiler = pytest.mark.skipif(not compiler_version(), reason="needs NVRTC")

PRELUDE = """
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW int(blockIdx.y * blockDim.y + threadIdx.y)
#define T int(threadIdx.x)
#define INFINITY __int_as_float(0x7f800000)
template <class V> __device__ V warp_sum(V v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}
__device__ float warp_max(float v) {
    for (int d = 16; d; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
    return v;
}
"""
TYPES = {"float": "float32", "double": "float64", "int": "int32", "uchar": "uint8", "__half": "float16"}


@dataclass(frozen=True)
class Call:
    name: str
    source: str
    facts: dict

    def plan(self, **fields):
        """The plan, and the values of its scalar parameters."""
        given = dict(word.split("=", 1) for word in self.facts["call"].split())
        declared = re.search(r"__global__ void \w+\((.*?)\)", self.source, re.S)[1]
        buffers, args, scalars = [], [], {}
        for kind, name in re.findall(r"(\w+)\*? (\w+)(?:,|$)", declared):
            dtype = TYPES[kind]
            if array := re.fullmatch(r"(\w+)\[(.*)\](?::(.*))?", given[name]):
                role, shape, fill = array.groups()
                contents = Pattern(fill or "distinct", len(buffers)) if role == "input" else float(fill or 0)
                buffers.append(Buffer(name, dtype, sizes(shape), role, contents))
                args.append(ArrayArg(name))
            else:
                scalars[name] = (float if np.dtype(dtype).kind == "f" else int)(given[name])
                args.append(ScalarArg(scalars[name], dtype))
        grid, block = (dim3(sizes(given[key])) for key in ("grid", "block"))
        launch = Launch(grid, block, 0, compiled(self.name, self.source), tuple(args))
        return Plan(
            self.name, tuple(buffers), (launch,), **{"problem": None, "answer": None} | fields
        ), scalars


def sizes(text):
    return tuple(map(int, text.split("x")))


@cache
def compiled(name, source):
    prelude = (
        "typedef unsigned char uchar;" + PRELUDE + ("#include <cuda_fp16.h>" if "__half" in source else "")
    )
    output = compile_cuda({"kernel.cu": source}, name, prelude, 80)
    assert output.ptx, output.log
    return with_facts(Kernel(name, output.entry, "cuda", source, output.ptx))


def calls_in(file):
    pieces = re.split(r"(?m)^(?=// call:)", (Path(__file__).parent / file).read_text(encoding="utf-8"))[1:]
    found = []
    for source in pieces:
        facts = {}
        for key, text in re.findall(r"(?m)^// (\w+): (.*)", source):
            facts[key] = f"{facts[key]} {text}" if key in facts else text
        found.append(Call(re.search(r"__global__ void (\w+)", source)[1], source, facts))
    return found


def each_call(file):
    return pytest.mark.parametrize("call", calls_in(file), ids=lambda call: call.name)

"""What the front ends newly compile also loads on a card, and gives the model's answer there."""

import pytest

from reduction_lab.engine.own.checker.run import check

VALUES = [k % 7 for k in range(64)]
NUMBA = """from numba import cuda, float32
from numba.cuda.types import TYPE
@cuda.jit("void(TYPE[::1], float32[::1])")
def k(x, out):
    v = x[cuda.grid(1)]
    cuda.atomic.add(out, 0, float32(v + TYPE(0.0)))
"""
ADD = "__device__ void add(float* total, float v) { atomicAdd(total, v); }"
SOURCES = {
    "numba-float16": NUMBA.replace("TYPE", "float16"),
    "numba-bfloat16": NUMBA.replace("TYPE", "bfloat16"),
    "header-and-bfloat16": """#include "add.h"
        __global__ void k(const __nv_bfloat16* x, float* out) { add(out, x[threadIdx.x]); }""",
    "unused-parameters": """__global__ void k(const float* x, Settings s, State* states, float* out) {
        atomicAdd(out, x[threadIdx.x]); }""",
    "branches": """__global__ void k(const int* x, int* out) {
        #if __CUDA_ARCH__ >= 800
          int v = __reduce_add_sync(~0u, x[threadIdx.x]);
          if (threadIdx.x % 32 == 0) atomicAdd(out, v);
        #else
          atomicAdd(out, x[threadIdx.x]);
        #endif
        }""",
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("backend", ["model", "gpu"])
def test_the_sum(name, backend):
    settings = {"data": VALUES, "block": 64, "op": "sum", "headers": {"add.h": ADD}, "seconds": 60}
    report = check(SOURCES[name], backend=backend, repeats=2, **settings)
    assert (report.trace.origin.kind, report.result, report.findings) == (backend, sum(VALUES), ())

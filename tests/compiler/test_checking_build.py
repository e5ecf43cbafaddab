"""The second build, with markers, finds what compiling hides. Where it cannot be made, the report says so."""

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.own.checker.run import check

pytestmark = pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")

TYPES = "struct Padded { float x; long long at; }; struct Zeroed { float x; __device__ Zeroed() : x(0) {} };"


@pytest.mark.parametrize(
    ("declared", "kinds"),
    [
        ("Padded a;", ["uninit-read"]),
        ("float4 a;", ["uninit-read"]),
        ("Padded a; a.x = 0;", []),
        ("Zeroed a;", []),
    ],
)
def test_a_field_that_is_set_on_only_one_path_is_found(declared, kinds):
    source = f"""{TYPES}
__global__ void k(const float *in, float *out, int n) {{
  {declared}
  if (n > 99) a.x = 0;
  for (int i = 0; i < n; i++) a.x += in[i];
  *out = a.x;
}}"""
    report = check(source, n=16, block=1, grid=1, op="sum", backend="model")
    assert [finding.kind for finding in report.findings] == kinds


def test_a_kernel_that_does_not_compile_with_markers_does_not_pass():
    source = """@cuda.jit
def k(x, out):
    pairs = ((0, 1.0), (0, 2.0))
    cuda.atomic.add(out, pairs[0][0], x[cuda.threadIdx.x])
"""
    report = check(source, n=32, block=32, grid=1, op="sum", backend="model")
    assert report.verdict == "unverified" and "variables that are never set" in report.trace.doubts[0]

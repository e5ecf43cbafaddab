"""Faults that a plain run of the PTX does not show, and what is said of them."""

import pytest

from reduction_lab.engine import check

pytest.importorskip("numba_cuda")
CUDA = """{head}
__global__ void {name}(const {type} *in, {type} *out, int n) {{
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    {body}
}}"""
NUMBA = """from numba import cuda, int32
@cuda.jit
def total(x, out):
    t, i = cuda.threadIdx.x, cuda.grid(1)
"""


def cuda(body, type="int", name="sum", head="", **options):
    source = CUDA.format(head=head, name=name, type=type, body=body)
    return check(source, filename="k.cu", backend="model", **{"n": 200, "block": 128} | options)


def numba(*lines):
    source = NUMBA + "".join(f"    {line}\n" for line in lines)
    return check(source, filename="k.py", backend="model", n=200, block=128, dtype="int32")


def found(report):
    return [(finding.kind, finding.line) for finding in report.findings]


@pytest.mark.parametrize(("start", "due"), [("pass", [("uninit-read", 5)]), ("acc[0] = 0", [])])
def test_a_numba_local_array_must_be_set(start, due):
    loop = "for k in range(i, x.size, cuda.gridsize(1)): acc[0] += x[k]"
    assert (
        found(numba("acc = cuda.local.array(1, int32)", start, loop, "cuda.atomic.add(out, 0, acc[0])"))
        == due
    )


@pytest.mark.parametrize(("use", "due"), [("", [("uninit-read", 4)]), ("if (i < n)", [])])
def test_a_variable_that_is_set_on_one_path_is_a_fault_only_on_the_other(use, due):
    assert found(cuda(f"int a[1]; if (i < n) a[0] = in[i]; {use} atomicAdd(out, a[0]);"))[:1] == due


@pytest.mark.parametrize(("cell", "due"), [("[0][t]", [("oob-shared", 4)]), ("[t / 16][t % 16]", [])])
def test_an_index_must_stay_in_its_row(cell, due):
    total = "if (t < 16) for (int r = 0; r < 8; r++) atomicAdd(out, s[r][t]);"
    assert (
        found(cuda(f"__shared__ int s[8][16]; s{cell} = i < n ? in[i] : 0; __syncthreads();\n{total}")) == due
    )


@pytest.mark.parametrize(("cell", "due"), [("0, t", [("oob-shared", 6)]), ("t // 16, t % 16 - 16", [])])
def test_an_index_must_stay_in_its_row_in_numba(cell, due):
    fill = (
        "s = cuda.shared.array((8, 16), int32)",
        f"s[{cell}] = x[i] if i < x.size else 0",
        "cuda.syncthreads()",
    )
    assert found(numba(*fill, "cuda.atomic.add(out, 0, s[t % 8, t // 8])")) == due


def test_two_dynamic_arrays_are_the_same_memory():
    body = """extern __shared__ int values[]; extern __shared__ int seen[];
    values[t] = i < n ? in[i] : 0; __syncthreads();
    seen[t] = i < n; __syncthreads();
    if (seen[127 - t] >= 0) atomicAdd(out, values[t]);"""
    first = cuda(body, shared_bytes=1024, op="sum").findings[0]
    assert first.line == 6 and "values and seen are the same memory" in first.what
    assert "*seen = values + count" in first.advice


@pytest.mark.parametrize("larger", ["__hmax(s[t], s[t + k])", "s[t] > s[t + k] ? s[t] : s[t + k]"])
def test_a_bfloat16_max_is_correct_on_a_t4(larger):
    body = f"""__shared__ __nv_bfloat16 s[128]; s[t] = i < n ? in[i] : __float2bfloat16(-INFINITY);
    __syncthreads();
    for (int k = 64; k; k /= 2) {{ if (t < k) s[t] = {larger}; __syncthreads(); }}
    if (t == 0) out[blockIdx.x] = s[0];"""
    report = cuda(body, "__nv_bfloat16", "largest", "#include <cuda_bf16.h>", architecture=75)
    assert report.verdict == "correct"


def test_a_narrowing_to_bfloat16_is_found_on_a_t4():
    body = "if (i < n) atomicAdd(out, __bfloat162float(__float2bfloat16(in[i])));"
    assert found(cuda(body, "float", head="#include <cuda_bf16.h>", architecture=75))[0] == ("narrowing", 4)


def test_a_kernel_that_only_stores_a_constant_is_wrong():
    report = cuda("if (i == 0) *out = 4996;", op="sum")
    assert report.verdict == "faulty" and report.to_json()["findings"]


def test_a_value_that_is_never_written_blames_no_thread():
    body = "int a = 0; if (i < n - 1) { for (int k = 0; k <= i; k++) a += in[k]; out[i] = a; }"
    first = cuda(body, name="prefix", op="scan", data="arange").findings[0]
    assert "No thread writes out[199]" in first.what and "writes it here" not in first.what
    assert not first.threads

"""What a finding says is true of the run, and its advice does not hide the fault."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine import check, lesson
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.compiler.cpp.facts import with_facts
from reduction_lab.engine.compiler.nvrtc import compile_cuda
from reduction_lab.engine.core.plan import Answer, ArrayArg, Buffer, Launch, Plan
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.ptx.kernel import Kernel

pytest.importorskip("numba_cuda")
CASES = Path(__file__).parents[2] / "cases"
TIED = np.full(256, 5.0, np.float32)


def run(body, values=TIED, op=None, shared_bytes=0, grid=4, schedule="lock-step"):
    """One launch of blocks of 64 on these very values, with nothing inferred."""
    kind = {"float32": "float", "int32": "int", "uint32": "unsigned"}[values.dtype.name]
    source = f"__global__ void k(const {kind}* x, {kind}* out) {{\nextern __shared__ float s[];\n"
    source += f"const int t = threadIdx.x, i = blockIdx.x * 64 + t;\n{body}\n}}"
    output = compile_cuda({"kernel.cu": source}, "k", "", 75)
    assert output.ptx, output.log
    kernel = with_facts(Kernel("k", output.entry, "cuda", source, output.ptx))
    start = problems()[op].identity(values.dtype.name) if op else 0
    buffers = (
        Buffer("x", values.dtype.name, values.shape, "input", values),
        Buffer("out", values.dtype.name, (1,), "output", start),
    )
    launch = Launch((grid, 1, 1), (64, 1, 1), shared_bytes, kernel, (ArrayArg("x"), ArrayArg("out")))
    plan = Plan("k", buffers, (launch,), problems().get(op), Answer.at("out"))
    return Report(execute(plan, backend="model", schedule=Schedule(schedule)))


@pytest.mark.parametrize(
    ("file", "options", "says", "never"),
    [
        ("every-thread-stores.cu", {}, "if (threadIdx.x == 0)", "__sync"),
        ("read-and-write-in-one-statement.cu", {}, "Split it", "between the two"),
        ("global-index-in-tile.cu", {}, "place in the block, threadIdx.x", "guard it"),
        ("assigns-in-grid-loop.cu", {"grid": 3}, "assign with =", "more blocks"),
        ("release-without-acquire.cu", {}, "acquire order", "second launch"),
        ("block-fence-across-blocks.cu", {}, "works for all blocks", "second launch"),
        ("block-atomic-across-blocks.cu", {}, "for the whole device", "fence"),
    ],
)
def test_the_advice_fits_the_fault(file, options, says, never):
    source = (CASES / "verdicts" / file).read_text()
    first = check(source, n=1000, block=128, op="sum", backend="model", **options).findings[0]
    assert says in first.advice and never not in first.advice, first.message
    assert "Something to try: " in first.message and replace(first, is_tested=True).advice_label == "Fix"


def test_an_update_is_called_lost_only_if_it_was():
    lost, spared = (
        lesson("racy-accumulator", schedule=s, backend="model") for s in ("lock-step", "one-at-a-time")
    )
    assert (lost.correct, lost.findings[0].headline) == (False, "An update is lost")
    assert (spared.correct, spared.findings[0].headline) == (True, "An update can be lost")


def test_each_racing_access_is_counted_once():
    # Every write comes after the other threads' reads; no read comes after a write.
    assert run("out[0] += x[t];", grid=1).findings[0].tally == "64 racing accesses"


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(("cell", "kinds"), [("t / 32", []), ("0", ["race-shared"])])
def test_only_one_warp_may_store_one_value_together(cell, kinds, schedule):
    report = run(
        f"s[{cell}] = x[i]; __syncthreads(); atomicAdd(out, s[0]);", shared_bytes=8, schedule=schedule
    )
    assert [finding.kind for finding in report.findings] == kinds


def test_a_block_of_one_warp_is_not_advised_a_warp_barrier():
    advice = lesson("missing-barrier", n=16, block=16, backend="model").findings[0].advice
    assert "syncthreads" in advice and "syncwarp" not in advice and "Split" not in advice


@pytest.mark.parametrize("given", [0, 256, 8192])
@pytest.mark.parametrize(
    ("body", "need"),
    [
        ("s[t] = x[i]; s[64 + t] = 0; __syncthreads(); atomicAdd(out, s[127 - t]);", 512),
        ("s[t] = x[i]; __syncthreads(); atomicAdd(out, s[4 * t]);", 256),
        (
            "s[t] = x[i]; for (int d = 1; d < 64; d *= 2) {"
            "__syncthreads(); s[2 * d * t] += s[2 * d * t + d]; }",
            256,
        ),
        ("s[i] = x[i]; __syncthreads(); atomicAdd(out, s[63 - t]);", 256),
        ("if (t <= blockIdx.x) s[t] = x[i]; __syncthreads(); atomicAdd(out, s[0]);", 16),
    ],
    ids=["two tiles", "stray read", "unguarded tree", "global index", "more in later blocks"],
)
def test_a_kernel_needs_what_it_fills(body, need, given):
    report = run(body, shared_bytes=given)
    assert report.trace.shared_needed == need
    assert any("at the launch" in finding.advice for finding in report.findings) == (given < need)


TREE = """volatile int* v = (int*)s; v[t] = {load};
for (int d = 32; d > {last}; d /= 2) {{ __syncthreads(); if (t < d) {{ {step} }} }}
if (t == 0) atomicMax(out, v[0]);"""


@pytest.mark.parametrize(
    "step",
    [
        "if (v[t + d] > v[t]) v[t] = v[t + d];",
        "int a = v[t], b = v[t + d]; v[t] = a < b ? b : a;",
        "v[t] = max(v[t], v[t + d]);",
    ],
    ids=["if", "?:", "max"],
)
@pytest.mark.parametrize(
    ("padding", "last", "headlines"),
    [
        ("-2147483647", 0, []),
        ("-2147483647", 1, ["Inputs are dropped"]),
        ("-1000", 0, ["The wrong starting value"]),
    ],
)
def test_a_max_gets_the_same_scrutiny_however_it_is_spelt(step, padding, last, headlines):
    body = TREE.format(load=f"i < 250 ? x[i] : {padding}", last=last, step=step)
    report = run(body, np.full(250, 5, np.int32), "max", 256)
    assert report.result == 5 and [finding.headline for finding in report.findings] == headlines


def test_a_nan_that_sticks_is_found_although_the_answer_is_right():
    values = np.append(np.float32("nan"), TIED[1:])
    body = "if (t) return; float m = x[i]; for (int k = 1; k < 64; k++) if (x[i + k] > m) m = x[i + k];"
    report = run(f"{body} if (blockIdx.x == 3) *out = fmaxf(m, x[0]);", values, "max")
    assert report.result == 5 and "keeps the NaN" in report.findings[0].what


@pytest.mark.parametrize(
    ("dtype", "step", "kinds"),
    [
        ("uint32", "h = h * 31 + x[k]", []),
        ("int32", "h = (h ^ h >> 3) + x[k]", []),
        ("int32", "h += x[k]", ["overflow"]),
    ],
)
def test_only_a_signed_total_alarms_by_wrapping(dtype, step, kinds):
    body = f"if (i) return; auto h = x[0]; for (int k = 1; k < 256; k++) {step}; *out = h;"
    assert [finding.kind for finding in run(body, np.full(256, 2**30 + 12345, dtype)).findings] == kinds


HELPERS = {
    "k.cu": """__device__ {how} void add(float* out, float v) {{
    out[0] += v;
}}
__device__ void add_own(const float* x, float* out) {{
    add(out, x[threadIdx.x]);
}}
__global__ void k(const float* x, float* out) {{
    add_own(x, out);
}}""",
    "k.py": """from numba import cuda
@cuda.jit(device=True)
def add(out, v):
    out[0] += v
@cuda.jit(device=True)
def add_own(x, out):
    add(out, x[cuda.threadIdx.x])
@cuda.jit
def k(x, out):
    add_own(x, out)
""",
}


@pytest.mark.parametrize(
    ("file", "how", "lines"),
    [("k.cu", "", [2, 5, 8]), ("k.cu", "__noinline__", [2, 5, 8]), ("k.py", "", [4, 7, 10])],
)
def test_a_finding_in_a_helper_names_its_callers(file, how, lines):
    report = check(HELPERS[file].format(how=how), filename=file, n=32, block=32, op="sum", backend="model")
    first = report.to_json()["findings"][0]
    assert [first["line"], *first["called_from"]] == lines

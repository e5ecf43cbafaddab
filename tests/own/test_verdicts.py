"""What a verdict says: its conditions, its doubts, and where the wrong values are."""

import numpy as np
import pytest

from reduction_lab.engine import LabError
from reduction_lab.engine.analysis.saved_run import open_saved_run
from reduction_lab.engine.core.trace.file import dumps
from reduction_lab.engine.core.trace.hazards import StrayConstant
from reduction_lab.engine.figures.summary.panels import findings_html
from reduction_lab.engine.figures.summary.result_panel import result_html

TREE = """__global__ void k(const float* in, float* out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x, i = blockIdx.x * 2 * blockDim.x + t, j = i + blockDim.x;
    s[t] = (i < n ? in[i] : 0) + (j < n ? in[j] : 0);
    for (int d = blockDim.x / 2; d; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
    if (!t) atomicAdd(out, s[0]);
}
"""
SPAN = """__global__ void k(const float* in, float* low, float* high, int n) {
    float a = in[0], b = in[0];
    for (int i = 1; i < n; i++) { a = fminf(a, in[i]); b = fmaxf(b, in[i]); }
    *low = a; *high = b;
}
"""
EACH = "__global__ void k(const float* in, float* out, int n) { int i = threadIdx.x; %s; }"


def test_what_was_assumed_is_in_the_headline_and_in_a_saved_run(check):
    report = check(TREE, n=1000, block=64)
    headline = "Correct, if it is launched with 8 blocks and 256 shared bytes, and out starts at 0"
    assert report.standing.headline == open_saved_run(dumps(report.trace)).standing.headline == headline
    assert report.trace.sources.items() >= {"n": "given", "grid": "assumed", "out's start": "assumed"}.items()
    assert (
        check(TREE, n=1000, block=64, grid=8, shared_bytes=256, args={"out": 0}).standing.headline
        == "Correct"
    )


def test_a_launch_that_leaves_the_size_out_is_the_fault(check):
    source = TREE + "int main() {\n  k<<<8, 64>>>(a, b, 1000);\n}\n"
    report = check(source, n=1000, block=64)
    assert (report.findings[0].kind, report.findings[0].line) == ("oob-shared", 9)
    assert report.trace.sources["shared bytes"] == "read"
    assert check(source.replace("64>", "64, 64 * sizeof(float)>"), n=1000, block=64).verdict == "correct"


def test_more_than_48_kb_needs_the_opt_in(check):
    report = check(TREE, n=100, block=64, shared_bytes=50_000)
    assert "opts in" in report.standing.headline and "cudaFuncSetAttribute" in " ".join(report.notes)


def test_wrong_rows_are_named_with_what_they_are_made_of(check, case):
    data = np.arange(128, dtype="float32").reshape(4, 32)
    report = check(case("verdicts/row-sums-mirrored.cu"), data=data, block=32, op="sum", per="row")
    sums = data.sum(axis=1).tolist()
    assert (list(report.expected), list(report.result)) == (sums, sums[::-1])
    assert report.outputs["out"].tolist() == report.to_json()["outputs"]["out"] == sums[::-1]
    (finding,) = report.findings
    assert "4 of the 4 values are wrong: out[0] is 3,568, and should be 496" in finding.what
    assert "out[0] is the sum of in[3, 0:32]" in report.computes or "in[3 - r, 0:32]" in report.computes


def test_a_fault_that_digits_hide_is_shown_on_the_data_that_exposes_it(check, case):
    source = case("verdicts/max-pads-with-zero.cu")
    report = check(source, n=1000, block=128)
    assert report.verdict == "faulty" and any(finding.line == 5 for finding in report.findings)


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ("out[i] = in[i]", "none of the operations that we know"),
        ("if (i < 8) out[i] = 2 * in[i]", "never read"),
        ("if (i) out[i] = 2 * in[i]", "never written"),
        ("out[i] = sqrtf(in[i] - 4)", "Every input is finite, yet"),
    ],
)
def test_with_no_reference_there_is_no_tick_and_oddities_are_named(body, doubt, check):
    report = check(EACH % body, n=32, block=32)
    assert (report.verdict, report.correct, report.exit_status) == ("unverified", None, 0)
    assert doubt in " ".join([*report.trace.doubts, report.computes])
    assert "✓" not in result_html(report) + findings_html(report)


def test_the_nearest_problem_is_named_only_when_it_is_near(check):
    source = """__global__ void k(const float* x, float* y, int n) {
        float total = 0;
        for (int i = 0; i < n; i++) y[i] = total += x[i] * (i == n - 1 ? 2 : 1);
    }"""
    assert "The nearest is the inclusive scan" in check(source, n=40, block=1).trace.doubts[0]
    assert "nearest" not in check(EACH % "out[i] = 0.2f * in[i]", n=32, block=32).trace.doubts[0]


def test_the_start_of_a_softmaxs_maximum_is_not_blamed_for_a_wrong_answer(check, case):
    report = check(case("problems/online-softmax-unscaled.cu"), op="softmax", n="4x96", block=32)
    assert report.verdict == "faulty"
    assert not [each for each in report.trace.hazards if isinstance(each, StrayConstant)]


def test_every_result_is_compared(check):
    assert check(SPAN, n=40, block=1).verdict == "correct"
    report = check(SPAN.replace("*low = a", "*low = a + 1"), n=40, block=1)
    assert report.verdict == "unverified" and "low[0]" in report.trace.doubts[0]


def test_a_reference_of_ones_own(check):
    doubled = EACH % "out[i] = 2 * in[i] + 1"
    assert check(doubled, n=32, block=32, reference=lambda x: 2 * x + 1).verdict == "correct"
    assert check(doubled, n=32, block=32, reference=lambda x: 2 * abs(x) + 1).verdict == "faulty"
    both = check(SPAN, n=40, block=1, data="arange", reference=lambda x: (x.min(), x.max()))
    assert (both.verdict, both.result) == ("correct", (0, 39))
    assert check(
        TREE.replace("atomicAdd(out, s[0])", "out[blockIdx.x] = s[0]"), n=300, block=32, reference=np.sum
    ).correct


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"reference": lambda x, y: x}, "The reference failed on inputs of 32 values: TypeError"),
        ({"reference": lambda x: "seven"}, "must return an array"),
        ({"reference": np.sum, "op": "sum"}, "Leave op= out"),
        ({"op": "sum", "per": "row"}, "needs a 2-D input"),
        ({"op": "histogram", "data": "signed"}, "a bin for each whole number"),
        ({"epsilon": -1}, "Epsilon must be"),
    ],
)
def test_what_cannot_be_compared_is_refused(settings, words, check):
    with pytest.raises(LabError, match=words):
        check(EACH % "out[i] = in[i]", n=32, block=32, **settings)


def test_the_command_is_strict_on_request_and_takes_a_reference_file(command, tmp_path):
    (kernel := tmp_path / "k.cu").write_text(EACH % "out[i] = 3 * in[i]")
    (reference := tmp_path / "ref.py").write_text("print('loaded')\ndef reference(x):\n    return 3 * x\n")
    words = "check", kernel, *"--n 32 --block 32 --backend model".split()
    lenient = command(*words)
    assert (lenient.status, command(*words, "--strict").status) == (0, 1) and "✓" not in lenient.out
    assert command(*words, "--strict", "--json", "--reference", reference).json["verdict"] == "correct"


def test_right_values_in_the_wrong_rows_are_called_that(check):
    source = """__global__ void k(const float* x, float* y, int rows, int n) {
        float total = 0;
        for (int i = 0; i < n; i++) total += x[threadIdx.x * n + i];
        y[rows - 1 - threadIdx.x] = total / n;
    }"""
    (doubt,) = check(source, n="4x32", block=4).trace.doubts
    assert "mean of each row" in doubt and "the right values in the wrong places" in doubt


def test_a_norms_mean_is_recognised_beside_it(check):
    source = """__global__ void k(float* y, float* mu, const float* x, const float* w, int N, int C) {
        const float* row = x + threadIdx.x * C;
        float m = 0, v = 0;
        for (int c = 0; c < C; c++) m += row[c] / C;
        for (int c = 0; c < C; c++) v += (row[c] - m) * (row[c] - m) / C;
        for (int c = 0; c < C; c++) y[threadIdx.x * C + c] = (row[c] - m) * rsqrtf(v + 1e-5f) * w[c];
        mu[threadIdx.x] = m;
    }"""
    report = check(source, n="4x6", block=4)
    assert (report.verdict, report.trace.op) == ("correct", "layernorm")
    assert "It also leaves the mean of each row in mu." in report.notes


def test_ties_are_a_fault_only_where_an_argmax_was_asked_for(check, case):
    source, launch = case("problems/argmax-tie-by-thread.cu"), {"n": 1000, "block": 256}
    report = check(source, **launch)
    assert report.verdict == "unverified" and "Of equal values" in report.trace.doubts[0]
    assert check(source, op="argmax", **launch).verdict == "faulty"


def test_a_scale_that_nobody_gave_changes_nothing_and_is_a_condition(check):
    source = "__global__ void k(const float* x, float* y, float g) { atomicAdd(y, g * x[threadIdx.x]); }"
    assert check(source, n=32, block=32).standing.headline == "Correct, if g is 1, and y starts at 0"


def test_a_reference_gets_a_matrix_and_a_vector_in_their_shapes(check):
    source = """__global__ void k(const float* A, const float* x, float* y, int m, int n) {
        float s = 0;
        for (int c = 0; c < n; c++) s += A[threadIdx.x * n + c] * x[c];
        y[threadIdx.x] = s;
    }"""
    assert check(source, n="6x10", block=6, reference=np.matmul).verdict == "correct"


def test_one_level_of_a_tree_is_no_wrong_sum(check):
    source = "__global__ void k(float* a) { a[threadIdx.x] += a[threadIdx.x + 32]; }"
    assert check(source, n=64, block=32).verdict == "unverified"


@pytest.mark.parametrize("grid", [None, 40])
def test_working_space_is_not_taken_for_the_answer(grid, check, case):
    source = case("verdicts/block-fence-across-blocks.cu").replace("__threadfence_block", "__threadfence")
    report = check(source, n=40, block=32, grid=grid)
    assert (report.verdict, report.trace.op) == ("correct", "sum")


def test_a_product_of_one_value_a_block_is_no_sum(check):
    source = """__global__ void k(const float* in, float* out) {
        float product = threadIdx.x ? 1 : in[blockIdx.x];
        for (int d = 16; d; d /= 2) product *= __shfl_down_sync(~0u, product, d);
        if (!threadIdx.x) out[blockIdx.x] = product;
    }"""
    assert check(source, n=16, block=32, grid=16).verdict == "unverified"


def test_two_sizes_are_not_both_taken_for_the_columns(check):
    source = """__global__ void k(const float* in, float* out, int N, int C, int H, int W) {
        for (int i = threadIdx.x; i < N * C * H * W; i += 32) atomicAdd(out, in[i]);
    }"""
    with pytest.raises(LabError, match="What should"):
        check(source, n="4x16", block=32)
    assert check(source, n="4x16", block=32, args={"N": 1, "C": 4, "H": 4, "W": 4}).verdict == "correct"


ROW_SUM = """__global__ void k(const float* x, float* y, int n) {
    float v = 0;
    for (int i = threadIdx.x; i < n; i += 32) v += x[%s + i];
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (!threadIdx.x) y[%s] = v;
}"""


@pytest.mark.parametrize(
    ("start", "cell", "verdict", "kinds"),
    [
        ("blockIdx.x * n", "blockIdx.x", "correct", set()),
        ("blockIdx.x * n", "0", "faulty", {"race-global", "wrong-result"}),
        ("0", "blockIdx.x", "faulty", {"wrong-result"}),
        ("blockIdx.x * blockDim.x", "blockIdx.x", "faulty", {"wrong-result"}),
    ],
)
def test_a_kernel_for_rows_is_not_run_on_its_table_as_one_row(start, cell, verdict, kinds, check):
    report = check(ROW_SUM % (start, cell), n="4x70", block=32, op="sum")
    assert (report.verdict, {finding.kind for finding in report.findings}) == (verdict, kinds)
    assert report.trace.passes[0].blocks == 4


@pytest.mark.parametrize(("first", "verdict"), [(16, "correct"), (8, "faulty")])
def test_a_softmax_whose_max_misses_values_overflows_on_some_data(first, verdict, check):
    source = """__global__ void k(const float* x, float* y) {
        float v = x[blockIdx.x * 32 + threadIdx.x], top = v;
        for (int d = FIRST; d; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
        float power = expf(v - __shfl_sync(~0u, top, 0)), total = power;
        for (int d = 16; d; d /= 2) total += __shfl_xor_sync(~0u, total, d);
        y[blockIdx.x * 32 + threadIdx.x] = power / total;
    }"""
    report = check(source.replace("FIRST", str(first)), n="4x32", block=32)
    assert (report.verdict, report.trace.op) == (verdict, "softmax")
    assert [finding.kind for finding in report.findings[:1]] == ["overflow"] * (verdict == "faulty")


def test_a_loop_over_the_grid_that_never_asks_for_its_block_needs_one_block(check):
    source = EACH % "for (; i < n; i += blockDim.x * gridDim.x) atomicAdd(out, in[i])"
    assert check(source, n=200, block=32).standing.headline.startswith(
        "Correct, if it is launched with 1 block"
    )


def test_a_transpose_that_misplaces_its_values_is_not_said_to_lose_them(check):
    source = """__global__ void transpose(const float *in, float *out) {
  __shared__ float tile[8][8];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 8 + x];
  __syncthreads();
  out[y * 8 + x] = tile[y][x];
}"""
    report = check(source, n="8x8", block="8x8", grid=1, op="transpose")
    assert report.findings[0].headline == "Values end up in the wrong places"


def test_an_output_that_no_thread_writes_blames_no_thread_or_cell(check):
    source = (
        "__global__ void k(const float *x, float *y, int n) { for (int i = 0; i < n - 1; i++) y[i] = x[i]; }"
    )
    (finding,) = check(source, n=300, block=1, grid=1, expect="x", data="ones").findings
    assert finding.what.endswith("No thread writes y[299].") and (finding.slot, finding.threads) == (None, ())


@pytest.mark.parametrize(
    ("audience", "says"), [("command", "give --schedule"), ("page", "set “Order of threads”")]
)
def test_the_order_that_shows_a_race_is_named_as_its_audience_sets_it(check, audience, says):
    source = """__global__ void k(const float *in, float *out) {
  __shared__ float s[32];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int half = 16; half; half /= 2)
    if (t < half) ((volatile float *)s)[t] += ((volatile float *)s)[t + half];
  if (t == 0) *out = s[0];
}"""
    report = check(source, n=32, block=32, grid=1, op="sum", audience=audience)
    assert says in " ".join(report.notes) and "--schedule" not in report.findings[0].message

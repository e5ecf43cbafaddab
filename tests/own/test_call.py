"""The call: what is assumed, what a finding may rest on, and what repeats a check."""

import re
from pathlib import Path

import pytest

from reduction_lab.engine import LabError

CALLS = Path(__file__).parents[1] / "cases" / "calls"
TREE = """__global__ void k(const float* in, float* out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    s[t] = LOAD;
    for (int d = FIRST; d; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
    if (!t) STORE;
}
"""
SOUND = {"LOAD": "i < n ? in[i] : 0", "FIRST": "blockDim.x / 2", "STORE": "atomicAdd(out, s[0])"}
EACH = """__global__ void NAME(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    BODY;
}
"""


def tree(**changes):
    return re.sub("LOAD|FIRST|STORE", lambda word: (SOUND | changes)[word[0]], TREE)


def each(body, name="k"):
    return EACH.replace("BODY", body).replace("NAME", name)


def table(report):
    return {row.name: (row.value, row.source) for row in report.call}


def test_a_bare_kernel_gets_a_launch_and_says_so(check):
    report = check(tree())
    assert report.standing.headline == (
        "Correct, if it is launched with 4 blocks of 128 threads and 512 shared bytes for 512 inputs, "
        "and out starts at 0"
    )
    assert {source for _, source in table(report).values()} == {"assumed"}
    assert (report.computes, report.formula) == ("out[0] is the sum of in[0:512].", "in.sum()")


def test_a_missing_guard_is_a_fault_only_at_a_size_that_somebody_gave(check):
    source = tree(LOAD="in[i]")
    report = check(source)
    assert (report.verdict, report.findings, report.exit_status) == ("unverified", (), 0)
    assert report.standing.headline == "It works only if n is a multiple of 128"
    assert report.trace.n == 509 and "in[509]" in " ".join(report.trace.doubts)
    assert check(source, n=509).findings[0].kind == "oob-global"
    assert check(source, n=512).verdict == "correct"


def test_an_assumed_grid_never_shrinks_to_hide_a_race(check):
    assert check(tree(STORE="*out += s[0]")).findings[0].kind == "race-global"


def test_blocks_that_disagree_leave_a_question(check):
    report = check(tree(FIRST="min(16, blockDim.x / 2)"))
    assert (
        report.standing.headline == "It works with 32 threads per block, but not with 128 threads per block"
    )
    assert (report.verdict, report.findings) == ("unverified", ())
    assert "block" in report.trace.doubts[0]


def test_a_tile_of_fixed_size_gives_the_block(check):
    source = tree(FIRST="32").replace("extern __shared__ float s[]", "__shared__ float s[64]")
    report = check(source)
    assert (report.verdict, table(report)["block"]) == ("correct", ("64", "assumed"))


def test_a_count_that_is_one_too_far_gets_no_pass(check):
    loop = "for (; i <= n; i += blockDim.x * gridDim.x) atomicAdd(y, x[i])"
    assert check(each(loop)).verdict != "correct"
    assert check(each(loop), n=65, block=32).findings[0].kind == "oob-global"


def test_what_a_stencil_needs_of_its_input_is_a_condition(check):
    report = check(each("if (i < n) y[i] = x[i] + x[i + 2]"), expect="x[:-2] + x[2:]")
    assert report.verdict == "correct" and "x has room for 514 values" in report.standing.headline


def test_a_size_is_never_one_to_make_a_product_right(check):
    source = (CALLS / "product-skips-row-length.cu").read_text(encoding="utf-8")
    report = check(source, n="16x16", block=(16, 16), reference=lambda a, b: a @ b)
    assert report.verdict == "faulty" and table(report)["N"][0] != "1"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("sum_kernel", "faulty"), ("naiveSumV2", "faulty"), ("abs_sum", "unverified"), ("k", "unverified")],
)
def test_a_name_can_accuse(name, verdict, check):
    report = check(each("if (i < n) atomicAdd(y, fabsf(x[i]))", name), n=100, block=32)
    assert report.verdict == verdict
    assert (report.standing.headline == "Wrong, if it is meant to be a sum") == (verdict == "faulty")


def test_a_variant_is_named_and_is_wrong_only_on_request(check):
    source = (CALLS / "ok-sample-variance-norm.cu").read_text(encoding="utf-8")
    report = check(source, n="3x40", block=32)
    assert report.verdict == "unverified" and "sample variance" in report.trace.doubts[0]
    assert check(source, n="3x40", block=32, op="layernorm").verdict == "faulty"


def test_an_array_that_is_updated_in_place_holds_data(check):
    source = each("if (i < n) y[i] += 2 * x[i]")
    assert check(source, n=40, block=32, expect="y + 2 * x").verdict == "correct"
    assert check(source, n=40, block=32, expect="2 * x + y + 1").verdict == "faulty"


def test_indices_that_we_made_up_are_not_held_against_a_kernel(check):
    source = each("if (i < n) y[(int)x[i] - 'a'] = 1")
    assert check(source, n=40, block=32).verdict == "unverified"


def test_large_sizes_of_the_host_code_are_scaled_down_with_their_ragged_edge(check):
    main = "int main() { int n = 50000001; cudaMalloc(&a, 4 * n); cudaMalloc(&b, 4); "
    main += "k<<<GRID, 128, 512>>>(a, b, n); }"
    report = check(tree() + main.replace("GRID", "(n + 127) / 128"))
    assert report.verdict == "correct" and report.trace.n % 128 == 50000001 % 128
    assert "scaled down" in " ".join(report.notes)
    assert check(tree() + main.replace("GRID", "n / 128")).verdict == "faulty"


def test_a_grid_of_no_blocks_is_a_finding(check):
    report = check(tree() + "int main() { k<<<100 / 128, 128, 512>>>(a, b, 100); }")
    assert (report.findings[0].kind, report.findings[0].line) == ("host-call", 8)


def test_a_long_input_is_searched_at_a_short_one_and_checked_whole(check):
    report = check(tree(), n=70_001, block=128)
    assert (report.verdict, report.trace.n, table(report)["grid"][0]) == ("correct", 70_001, "547")


@pytest.mark.parametrize(
    ("expect", "words"), [("q + 1", "q"), ("x.__class__", "__class__"), ("x @ np.ones(3)", "worked out")]
)
def test_an_expression_that_cannot_be_worked_out_is_refused(expect, words, check):
    with pytest.raises(LabError, match=words):
        check(each("if (i < n) y[i] = x[i]"), n=8, block=8, expect=expect)


def test_a_fix_with_no_reference_keeps_the_outputs_that_were_sound():
    from reduction_lab.engine import check

    report = check(each("y[i] = 3 * x[i] + 1"), n=40, block=32, backend="model", seconds=120)
    assert report.findings[0].kind == "oob-global" and not report.fix.verified
    assert report.fix.report.outputs["y"][:40].tolist() == report.outputs["y"][:40].tolist()


def test_a_kernel_that_means_to_round_is_not_blamed_for_it(check):
    source = """__global__ void grey(const unsigned char* rgb, unsigned char* out, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = 0.2f * rgb[3 * i] + 0.7f * rgb[3 * i + 1] + 0.1f * rgb[3 * i + 2];
    }"""
    assert check(source).verdict == "unverified"


def test_one_cell_that_happens_to_hold_the_mean_is_no_match(check):
    source = "__global__ void k(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x % 9]; }"
    for seed in range(3):
        assert check(source.replace("% 9", f"* {seed + 1} % 9"), n=9, block=16).trace.op is None


SQUARE_TRANSPOSE = """__global__ void transpose(const float* in, float* out, int w, int h) {
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    if (x < w && y < h) out[x * h + y] = in[y * w + x];
}
int main() {
    const int w = 256, h = 256;
    float *in, *out;
    cudaMalloc(&in, w * h * sizeof(float));
    cudaMalloc(&out, w * h * sizeof(float));
    transpose<<<dim3(w / 32, h / 32), dim3(32, 32)>>>(in, out, w, h);
}
"""


def test_a_fault_of_the_shorter_input_on_which_other_data_is_tried_is_no_finding(check):
    report = check(SQUARE_TRANSPOSE)
    assert (report.verdict, table(report)["n"]) == ("correct", ("256x256", "read"))


def test_a_fault_that_other_data_shows_is_reported_at_the_size_that_was_asked_for(check):
    source = tree(LOAD="i < n ? fabsf(in[i]) : 0")
    report = check(source, n=40_000, block=256, op="sum")
    assert (report.verdict, table(report)["n"]) == ("faulty", ("40000", "given"))


def test_a_kernel_that_does_much_for_each_value_is_described_on_a_shorter_input(check):
    body = "if (i < n) { float v = x[i]; for (int k = 0; k < 200; k++) v = v * 0.5f + 1; y[i] = v; }"
    report = check(each(body), n=20_000, block=256)
    assert re.match(r"On an input of \d+ values: y\[i\] is ", report.trace.computes)


def test_the_report_says_when_the_hazard_checks_hold_for_any_data(check):
    def says_so(body):
        return any("for any data" in note for note in check(each(body), n=64, block=32).notes)

    assert says_so("if (i < n) y[i] = 2 * x[i]")
    assert not says_so("if (i < n && x[i] > 0) y[i] = 2 * x[i]")


RAGGED_ROWS = """__global__ void rows(const int* lengths, const float* x, float* y) {
    float total = 0;
    for (int k = 0; k < lengths[threadIdx.x]; k++) total += x[k * 4 + threadIdx.x];
    y[threadIdx.x] = total;
}
int main() {
    int given[] = {2, 1, 2, 1}, *lengths;
    float *x, *y;
    cudaMalloc(&lengths, sizeof(given));
    cudaMalloc(&x, 8 * sizeof(float));
    cudaMalloc(&y, 4 * sizeof(float));
    cudaMemcpy(lengths, given, sizeof(given), cudaMemcpyHostToDevice);
    rows<<<1, 4>>>(lengths, x, y);
}
"""


def test_lengths_that_the_host_code_gives_are_not_replaced_by_test_data(check):
    report = check(RAGGED_ROWS)
    assert (report.verdict, report.findings) == ("unverified", ())


def test_a_count_is_known_by_its_use_whatever_its_type(check):
    report = check(tree().replace("int n", "float n"))
    assert (report.verdict, table(report)["n"]) == ("correct", table(check(tree()))["n"])


def test_one_assumed_value_gives_no_pass(check):
    report = check("__global__ void sum(const float* in, float* out) { *out = in[0]; }")
    assert report.verdict == "unverified"


@pytest.mark.parametrize("shape", ["2x3", "8x40"])
def test_the_largest_magnitude_is_not_taken_for_a_faulty_max(check, shape):
    source = """__global__ void k(const float* x, float* y, int columns) {
        float largest = 0;
        for (int c = 0; c < columns; c++) largest = fmaxf(largest, fabsf(x[blockIdx.x * columns + c]));
        y[blockIdx.x] = largest;
    }"""
    report = check(source, n=shape, block=1)
    assert (report.verdict, report.findings) == ("unverified", ())
    assert check(source.replace("fabsf", ""), n=shape, block=1).verdict == "faulty"


def test_an_unfinished_run_on_sizes_that_do_not_fit_blames_nothing(check):
    source = """__global__ void k(const float* x, float* y, int n, int tiles, int turns) {
        __shared__ float tile[32];
        for (int t = 0; t < tiles; t++) tile[threadIdx.x] = x[t * 32 + threadIdx.x];
        tile[threadIdx.x + n / 32 - tiles] += turns;
        asm volatile("{ .reg .u32 sm; mov.u32 sm, %smid; }" ::: "memory");
        y[threadIdx.x] = tile[threadIdx.x];
    }"""
    report = check(source, block=32)
    assert (report.verdict, report.findings) == ("incomplete", ())


def test_a_block_that_the_host_code_works_out_from_an_open_size_follows_it(check):
    source = """__global__ void k(float* x, int n) {
        x[(blockIdx.y * n + blockIdx.x) * n + threadIdx.x] *= 2;
    }
    void run(float* x, int n, int piles) { k<<<dim3(n, piles), n>>>(x, n); }"""
    report = check(source)
    assert report.findings == () and table(report)["block"] == (str(report.trace.passes[0].grid[0]), "read")


def test_totals_that_happen_to_add_up_to_the_test_datas_mean_are_no_mean(check):
    source = """__global__ void k(float* x, int n) {
        float* row = x + blockIdx.x * n;
        float total = 0;
        for (int c = 0; c < n; c++) total += row[c];
        for (int c = 0; c < n; c++) row[c] /= total;
    }"""
    report = check(source, n="192x64", block=1)
    assert (report.verdict, report.findings) == ("unverified", ())


def test_a_sort_is_no_min_although_its_first_cell_holds_one(check):
    source = """__global__ void k(const float* x, float* y) {
        __shared__ float s[32];
        int t = threadIdx.x;
        s[t] = x[t];
        for (int round = 0; round < 32; round++) {
            __syncthreads();
            if (t % 2 == round % 2 && t < 31) {
                float a = s[t], b = s[t + 1];
                s[t] = fminf(a, b), s[t + 1] = fmaxf(a, b);
            }
        }
        __syncthreads();
        y[t] = s[t];
    }"""
    assert check(source, block=32).verdict == "unverified"
    assert check(source, block=32, op="min", result="first").verdict == "correct"


def test_an_assumed_size_is_in_the_headline(check):
    report = check(tree(LOAD="i < min(n, 4096) ? in[i] : 0"), block=128, shared_bytes=512)
    assert "for 512 inputs" in report.to_json()["headline"]


def test_a_product_that_stops_one_term_short_is_wrong_at_the_shapes_that_were_given(check):
    source = """__global__ void k(const float* A, const float* B, float* C, int M, int N, int K) {
        int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
        if (r >= M || c >= N) return;
        float total = 0;
        for (int k = 0; k < K - 1; k++) total += A[r * K + k] * B[k * N + c];
        C[r * N + c] = total;
    }"""
    report = check(source, op="matmul", block=(16, 16), args={"A": "input[20x12]", "B": "input[12x24]"})
    assert (report.kinds, table(report)["N"][0]) == ({"wrong-result"}, "24")


def test_a_ticket_in_shared_memory_does_not_make_the_data_beside_it_indices(check):
    source = """__global__ void k(const float* x, float* y, int* tickets) {
        __shared__ int ticket;
        __shared__ float s[32];
        if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
        __syncthreads();
        s[threadIdx.x + 1] = x[ticket * 32 + threadIdx.x];
        __syncthreads();
        y[ticket * 32 + threadIdx.x] = s[31 - threadIdx.x / 2];
    }"""
    report = check(source, n=64, block=32, grid=2)
    assert (report.verdict, report.kinds) == ("faulty", {"oob-shared"})


def test_a_count_of_the_positive_values_is_no_max(check):
    report = check(each("if (i < n && x[i] > 0) atomicAdd(y, 1)").replace("float", "int"), n=512, block=128)
    assert (report.verdict, report.findings) == ("unverified", ())


def test_the_standard_librarys_rounding_can_be_used(check):
    report = check(each("if (i < n) y[i] = std::nearbyint(x[i])"), n=64, block=32, expect="np.rint(x)")
    assert report.verdict == "correct"


def test_a_kernel_that_compares_nothing_is_no_min(check):
    source = """__global__ void k(unsigned char* image, int width, int height) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < width * height) ((unsigned*)image)[i] ^= 0xffffff;
    }"""
    report = check(source, block=256)
    assert (report.verdict, report.findings) == ("unverified", ())


def test_blocks_that_repeat_each_other_in_an_assumed_grid_are_no_finding(check):
    source = """__global__ void k(const float* x, float* y, int columns, int rows) {
        int c = (blockIdx.x + blockIdx.y) % gridDim.x * blockDim.x + threadIdx.x;
        int r = blockIdx.x * blockDim.y + threadIdx.y;
        if (c < columns && r < rows) y[c * rows + r] = x[r * columns + c];
    }"""
    assert check(source).verdict != "faulty"
    assert check(source, n="32x3", block=(32, 32), grid=(1, 3)).verdict == "faulty"

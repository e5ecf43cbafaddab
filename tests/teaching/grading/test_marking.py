"""Correct kernels of every usual style pass, and each wrong one fails with its reason."""

from pathlib import Path

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.grading.marking import mark
from reduction_lab.engine.teaching.grading.row import MarkRow
from reduction_lab.tests.teaching.grading.classroom import FAULTS, LOADS, TILES, TREES, Answer

pytestmark = pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")

SUM = 'op = "sum"; result = "first"; block = 256; n = [1, 700]; tree = true; seed = 1; '
KERNELS = Path(__file__).with_name("kernels.cu").read_text(encoding="utf-8")


def reason(task, source):
    return MarkRow.of("", mark(task, source, backend="model", every=False)).reason


@pytest.mark.parametrize("numba", [False, True])
@pytest.mark.parametrize("style", range(3))
def test_every_usual_style_passes_whatever_its_host_code_says(task_of, numba, style):
    load, tree, tile = [*LOADS][style], [*TREES][(style + numba) % 3], [*TILES][style % 2]
    assert reason(task_of(SUM), Answer(numba, load, tree, tile, host=style > 0, student=style).source) == ""


@pytest.mark.parametrize("fault", sorted(FAULTS.keys() - {"typo", "endless"}))
def test_a_wrong_kernel_fails_with_its_reason(task_of, fault):
    assert FAULTS[fault] in reason(task_of(SUM), Answer(False, host=True, fault=fault).source)


def test_a_grid_stride_loop_takes_turns_where_other_kernels_get_more_blocks(task_of):
    task = task_of(SUM.replace("[1, 700]", "9000"))
    markings = [mark(task, Answer(False, load).source, backend="model") for load in LOADS]
    assert [(each.passed, *each.shown.grid) for each in markings] == [(True, 36), (True, 18), (True, 32)]


def test_a_kernel_that_only_clears_the_output_is_passed_over(task_of):
    assert reason(task_of(SUM), Answer(False).source + "__global__ void clear(float* x) { *x = 0; }") == ""


def test_partial_results_are_one_a_block(task_of):
    task = task_of(SUM.replace("first", "partials"))
    assert reason(task, Answer(False, fault="partials").source) == ""
    assert reason(task, Answer(False).source).startswith("One total, where partial results")


@pytest.mark.parametrize(
    ("limits", "says"),
    [
        ('barriers = "blocks * (log2(block) + 1)"; global_atomics = 3', ""),
        ('barriers = "blocks * log2(block)"', "27 barriers (n = 700, 3 × 256 threads). The task allows 24"),
        ("global_atomics = 2", "too costly: 3 global atomics"),
    ],
)
def test_limits_on_cost(task_of, limits, says):
    found = reason(task_of(f"{SUM}[limits]; {limits}"), Answer(False).source)
    assert says in found if says else not found


ABS_MAX = "np.abs(x).max()"
OTHERS = [
    ("softmax", 'op = "softmax"; n = "3x70"', ("p[c] - top", "p[c]"), "n = 3x70"),
    (
        "rows",
        'op = "sum"; per = "row"; n = "5x70"',
        ("c < a;", "c < a - 1;"),
        "5 of 5 values are wrong: q[0]",
    ),
    ("scan", 'op = "scan"; n = 50', ("out[i] = own", "out[i] = own - x[i]"), "exclusive scan, not the incl"),
    ("argmax", 'op = "argmax"; n = 50', ("]] > x[", "]] >= x["), "wrong-result"),
    ("histogram", 'op = "histogram"; bins = 20; n = 200', ("&own[x[i]]", "&counts[x[i]]"), "global atomics"),
    (
        "largest_size",
        'reference = "right.py"; n = 200',
        ("i < n ? fabsf", "i < n - 1 ? fabsf"),
        "The result is 9,",
    ),
    ("largest_size", 'reference = "right.py"; n = 200', ("fabsf(x[i])", "x[i]"), "The result is 0,"),
]


@pytest.mark.parametrize(("kernel", "text", "change", "says"), OTHERS)
def test_other_problems(task_of, kernel, text, change, says):
    task = task_of(f'{text}; kernel = "{kernel}"; block = 64; tree = true; seed = 2', ABS_MAX)
    assert reason(task, KERNELS) == ""
    assert says in reason(task, KERNELS.replace(*change))


@pytest.mark.parametrize(
    ("kernel", "text", "says"),
    [
        ("scan", 'op = "scan"', "scan of each run of 64, not the inclusive scan"),
        ("max_by_branch", 'op = "max"; result = "partials"', "one thread reads 64 values"),
        ("last_block_alone", 'op = "sum"', "one thread reads 300 values"),
        ("last_block_picks", 'op = "max"', "one thread reads 300 values"),
        ("copies", 'op = "sum"; result = "partials"', "300 partial results from 5 blocks"),
        ("block_a_value", 'op = "sum"; result = "partials"', "wrong-result"),
    ],
)
def test_short_cuts_fail(task_of, kernel, text, says):
    assert says in reason(task_of(f'{text}; kernel = "{kernel}"; block = 64; n = 300; tree = true'), KERNELS)


def test_the_block_that_is_no_tree_is_the_one_shown(task_of):
    task = task_of('op = "max"; kernel = "last_block_picks"; block = 64; n = 300; tree = true')
    assert mark(task, KERNELS, backend="model", every=False).report.trace.shown.block == 4


def test_the_hosts_types_do_not_change_the_data(task_of):
    source = (
        Answer(True, host=True)
        .source.replace("7, np.float32", "7, np.int8")
        .replace("np.float32", "np.int32")
    )
    marking = mark(task_of(SUM), source, backend="model")
    assert marking.passed and marking.report.trace.dtype == "float32"


@pytest.mark.parametrize(
    ("keys", "lost", "fails"),
    [
        ("n = 200", "t > 63", False),
        ("n = 200", "t > 31", True),
        ("n = 9", "t == 41", True),
        ("n = 200; bins = 32", "t > 31", False),
    ],
)
def test_a_histogram_is_held_to_the_tasks_bins_or_else_to_its_own(task_of, keys, lost, fails):
    task = task_of(f'op = "histogram"; {keys}; kernel = "histogram"; block = 64; seed = 2')
    source = KERNELS.replace("&counts[t], own[t]", f"&counts[t], {lost} ? 0 : own[t]")
    assert bool(reason(task, source)) == fails


@pytest.mark.parametrize(("third", "fails"), [(16, False), (8, True)])
def test_a_histogram_of_bytes_is_tried_on_every_byte(task_of, third, fails):
    source = f"""__global__ void count(const unsigned* x, int* counts, int n) {{
        int i = blockIdx.x * 64 + threadIdx.x, shifts[] = {{0, 8, {third}, 24}};
        if (i < n) for (int shift : shifts) atomicAdd(&counts[x[i] >> shift & 255], 1);
    }}"""
    assert bool(reason(task_of('op = "byte-histogram"; n = 200; block = 64; seed = 2'), source)) == fails


AT = "int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;"
MATMUL = f"""__global__ void k(const float *A, const float *B, float *C, int M, int N, int K) {{ {AT}
  if (r >= M || c >= N) return;
  float s = 0;
  for (int k = 0; k < K; k++) s += A[r * K + k] * B[k * N + c];
  C[r * N + c] = s; }}"""
TRANSPOSE = f"""__global__ void k(const float *in, float *out, int rows, int cols) {{ {AT}
  if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c]; }}"""
LOGSUMEXP = """__global__ void k(const float *x, float *out, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float top = -INFINITY, s = 0;
  for (int c = 0; c < cols; c++) top = fmaxf(top, x[r * cols + c]);
  for (int c = 0; c < cols; c++) s += expf(x[r * cols + c] - top);
  out[r] = top + logf(s); }"""
WITH_B = 'block = "8x8"; [args]; B = "input[12x9]"'


@pytest.mark.parametrize(
    ("keys", "source", "fault", "says"),
    [
        (f'op = "matmul"; {WITH_B}', MATMUL, ("B[k * N + c]", "B[c * K + k]"), "second matrix transposed"),
        (f'expect = "A @ B"; {WITH_B}', MATMUL, ("s +=", "s -="), "180 of 180 values are wrong: C[0, 0]"),
        ('op = "transpose"; block = "8x8"', TRANSPOSE, ("c * rows + r", "r * cols + c"), "values are wrong"),
        ('op = "logsumexp"; per = "row"; block = 32', LOGSUMEXP, ("fmaxf(top, x[r * cols + c])", "0"), "exp"),
    ],
    ids=["matmul", "expect", "transpose", "logsumexp"],
)
def test_tasks_on_matrices_and_expressions(task_of, keys, source, fault, says):
    task = task_of(f'n = ["20x12"]; seed = 1; {keys}')
    assert reason(task, source) == ""
    assert says in reason(task, source.replace(*fault))


def test_a_loop_is_said_never_to_end_only_where_that_is_proved(task_of):
    task = task_of('op = "sum"; block = 32; n = [100]; seconds = 1')
    kernel = "__global__ void k(volatile float *x, float *out) { float s = 0; LOOP *out = s; }"
    endless, slow = (
        mark(task, kernel.replace("LOOP", loop), backend="model").summary
        for loop in ("while (*x) {}", "for (long long i = 0; i < 1ll << 40; i++) s += *x;")
    )
    assert "The loop on line 1 never ends" in endless
    assert "after 1 s of processor time" in slow and "never ends" not in slow

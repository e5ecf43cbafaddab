from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine.core.errors import CompileError, InputError, UnsupportedError
from reduction_lab.engine.own.checker.prepare import prepare

PROGRAM = Path(__file__).with_name("kernels.cu").read_text(encoding="utf-8")
VALUES = np.arange(1, 201)
TOTAL = int(VALUES.sum())


@pytest.mark.parametrize(
    ("kernel", "answer"),
    [
        *((f"ok_{name}", TOTAL) for name in ("struct", "span", "vectors", "redux", "swap", "variable")),
        ("ok_old_shuffle", TOTAL),
        ("ok_lock", int((VALUES**2).sum())),
        ("ok_smallest", int(VALUES.argmin())),
    ],
)
def test_a_correct_kernel_needs_only_its_block_size(kernel, answer, check):
    report = check(PROGRAM, kernel=kernel, data=VALUES.tolist(), block=64)
    assert (report.result, report.expected, report.findings) == (answer, answer, ())


def test_cub_block_reduce_with_a_functor_that_cub_has_dropped(check):
    source = """#include <cub/cub.cuh>
    template <int THREADS> __global__ void largest(const float* in, float* out, int n) {
        using Reduce = cub::BlockReduce<float, THREADS>;
        __shared__ typename Reduce::TempStorage room;
        int i = blockIdx.x * THREADS + threadIdx.x;
        float most = Reduce(room).Reduce(i < n ? in[i] : -FLT_MAX, cub::Max());
        if (threadIdx.x == 0) out[blockIdx.x] = most;
    }"""
    report = check(source, data=(-VALUES).tolist(), block=64, op="max")
    assert (report.result, report.findings) == (-1, ())


def test_macros_template_parameters_and_scalars_are_asked_for_and_can_be_set(check):
    settings = {"kernel": "folded", "data": (-VALUES).tolist(), "block": 64}
    with pytest.raises(InputError, match="Which operation is the template parameter Op"):
        check(PROGRAM, **settings)
    with pytest.raises(CompileError, match=r'"TILE" is undefined. It may be in project.h'):
        check(PROGRAM, **settings, args={"Op": "Larger"})
    assumed = check(PROGRAM, **settings, args={"Op": "Larger", "TILE": 64})
    assert assumed.trace.sources["start"] == "assumed"
    assert check(PROGRAM, **settings, args={"Op": "Larger", "TILE": 64, "start": "-inf"}).result == -1
    padded = check(PROGRAM, **settings, op="max", args={"Op": "Larger", "TILE": 64, "start": 0})
    assert (padded.result, padded.correct) == (0, False)


def test_column_sums_and_squares_are_recognised(check):
    matrix = VALUES.reshape(20, 10).astype("float32")
    columns = check(PROGRAM, kernel="column_sums", data=matrix, block=32, grid=1)
    assert (columns.correct, columns.trace.settings["per"]) == (True, "column")
    assert list(columns.result) == matrix.sum(axis=0).tolist()
    squares = check(PROGRAM, kernel="squares", data=VALUES.tolist(), block=64)
    assert (squares.correct, squares.result) == (True, (VALUES**2).sum())


def test_a_finding_is_on_its_line_of_the_whole_program(check):
    (finding,) = check(PROGRAM, kernel="zeroes_its_own_output", n=200, block=64).findings
    assert (finding.kind, "*out = 0" in PROGRAM.split("\n")[finding.line - 1]) == ("race-global", True)


def test_with_several_kernels_it_asks_which():
    with pytest.raises(InputError, match=r"There are 14 kernels. Choose with kernel=: ok_struct, ok_span"):
        prepare(PROGRAM, n=1, block=1)
    twice = "__global__ void k(int* x) {}\n__global__ void k(int* x) { x[0] = 1; }"
    assert "st.global" in prepare(twice, n=1, block=1, kernel="k:2").call.kernel.ptx


def test_the_launch_is_read_from_the_host_code(check):
    as_launched = check(PROGRAM, kernel="block_sum")
    assert as_launched.exit_status == 0
    read = {row.name: row.value for row in as_launched.call if row.source == "read"}
    assert read.items() >= {"n": "1024", "block": "64", "grid": "16", "shared bytes": "256"}.items()

    other = check(PROGRAM, kernel="block_sum", n=1024, block=128)
    assert (other.verdict, other.trace.passes[0].shared_bytes) == ("correct", 512)
    assert "That is not the launch that was checked" in " ".join(other.notes)


def test_without_a_count_the_size_is_read_from_the_allocation():
    source = """typedef double real;
    __global__ void k(real* out, const real* in) { atomicAdd(out, in[blockIdx.x * 32 + threadIdx.x]); }
    int main() {
        size_t bytes = 96 * sizeof(real);
        cudaMalloc((void**)&d_in, bytes);
        cudaMallocManaged(&d_out, sizeof(real));
        k<<<3, 32>>>(d_out, d_in);
    }"""
    assert (prepare(source).call.shape, prepare(source).call.grid) == ((96,), (3,))
    assert prepare(source, n=64, block=32).call.grid == (2,)


def test_adding_to_a_blocks_own_cell_leaves_partial_results(check):
    source = """__global__ void k(const int* x, int* out) {
        if (threadIdx.x == 0) for (int i = 0; i < 4; ++i) out[blockIdx.x] += x[4 * blockIdx.x + i];
    }"""
    assert check(source, n=12, block=4).exit_status == 0


@pytest.mark.parametrize(("passes", "kinds"), [("separate", []), ("inplace", ["race-global"])])
def test_passes(passes, kinds, check):
    report = check(PROGRAM, kernel="block_sum", n=300, block=8, shared_bytes=32, passes=passes)
    assert [each.grid[0] for each in report.trace.passes] == [38, 5, 1]
    assert ([finding.kind for finding in report.findings], report.correct) == (kinds, True)


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("int i = 1\n x[i] = 0; }", 4, 'expected a ";"'),
        ("x[0] = missing(1); }", 3, '"missing" is undefined'),
        ("if (x) {\n x[0] = 1; }", 2, "never closed"),
        ("x[0] = 1; }\n x[1] = 2;\n}", 5, "expected a declaration"),
        ("__shared__ int big[20000]; big[x[0]] = 1; x[1] = big[2]; }", 2, "80,000 bytes of shared memory"),
    ],
)
def test_a_compile_error_is_on_the_users_line(body, line, words):
    with pytest.raises(CompileError, match=words) as refusal:
        prepare(f"#include <cstdio>\n__global__ void k(int* x) {{\n{body}\n", n=1, block=1)
    assert refusal.value.line == line


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kernel": "ok_struct", "dtype": "float64"}, "declares job.data as float32"),
        ({"kernel": "ok_span", "block": 512}, "__launch_bounds__ allow 256"),
        ({"kernel": "ok_vectors", "n": 201}, "multiple of 4"),
        ({"kernel": "ok_redux", "data": "negative"}, "unsigned"),
        ({"kernel": "ok_redux", "data": "uniform"}, "fractions"),
        ({"kernel": "ok_redux", "args": {"n": 2**40}}, "cannot hold"),
        ({"kernel": "ok_redux", "args": {"m": 1}}, "no parameter or constant 'm'"),
        ({"kernel": "ok_redux", "args": {"total": "sink"}}, "input, output, scratch"),
        ({"kernel": "ok_redux", "op": "dot"}, "needs 2 inputs"),
        ({"kernel": "ok_lock", "passes": "separate"}, "one 1-D input"),
        ({"block": "32x33"}, "at most 1,024 threads"),
        ({"block": "2,048"}, "not 2,048"),
        ({"block": 0}, "above 0"),
        ({"op": "median"}, "sum, max, min, dot"),
        ({"data": [1, 2]}, "your data has 2"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        prepare(PROGRAM, **{"n": 200, "block": 64} | settings)


def test_a_parameter_that_cannot_be_made_is_named():
    with pytest.raises(UnsupportedError, match="parameter rows"):
        prepare("__global__ void k(float** rows, float* out) { *out = **rows; }", n=1, block=1)

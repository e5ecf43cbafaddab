"""Each kind of a problem's exposing data reaches its kernel, and is needed. A sound kernel passes on all."""

import numpy as np
import pytest

from reduction_lab.engine.core.data.patterns import PATTERNS, Pattern, seeds_to_fill
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.own.checker import one_run
from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.tests.own.every_problem import KERNELS, op_of, settings

FIRST_KERNELS = [name for name in KERNELS if "__" not in name]


def kinds_for(name):
    dtype = "float32" if "(const float*" in KERNELS[name] else "int32"
    return [kind for kind in problems()[op_of(name)].exposing if Pattern(kind).fits(dtype)]


@pytest.mark.parametrize("name", FIRST_KERNELS)
def test_every_kind_reaches_the_kernel(name, check, monkeypatch):
    inputs, execute = [], one_run.execute

    def watched(plan, **how):
        inputs.append(plan.inputs[0].values().reshape(-1))
        return execute(plan, **how)

    monkeypatch.setattr(one_run, "execute", watched)
    report = check(KERNELS[name], **settings(name))
    assert report.verdict == "correct"
    for kind in {*kinds_for(name)} - {"peak"}:  # only a max that leaves a value out gets that
        pattern = Pattern(kind, bins=32 if name == "histogram" else 256)
        assert any(np.array_equal(x, pattern.values(len(x), x.dtype.name)) for x in inputs), kind


def cut(value="src[at]"):
    return value, f"rintf({value})"


def capped(value="src[at]"):
    return value, f"min({value}, (decltype(+{value}))100000)"


ONE_PASS = "(row[at] - centre) * (row[at] - centre)", "row[at] * row[at] - centre * centre"
# A kernel, a fault, and the only kinds of the problem's data that show it.
FAULTS = [
    ("sum", cut(), "distinct"),
    ("sum__wide", ("long long acc", "int acc"), "large"),
    ("dot", cut(), "distinct"),
    ("dot", capped(), "large"),
    ("mean", cut(), "distinct"),
    ("mean", capped(), "large"),
    ("sum_of_squares", cut(), "distinct"),
    ("sum_of_squares", capped(), "large"),
    ("l2_norm", cut(), "distinct"),
    ("l2_norm", capped(), "large"),
    ("max", cut(), "distinct close"),
    ("max", ("src[at] > best", "rintf(src[at]) > best"), "close"),
    ("max", capped(), "large"),
    ("min", ("src[at]", "abs(src[at])"), "distinct large"),
    ("min", ("src[at]", "max(src[at], -9999)"), "large"),
    ("argmax", cut(), "close"),
    ("argmax", ("-INFINITY", "-1.0f"), "negative"),
    ("argmax", capped(), "large"),
    ("argmin", ("src[at]", "fmaxf(src[at], -1e5f)"), "large"),
    ("argmax", ("-INFINITY", "0.0f"), "negative falling"),
    ("argmax", ("src[at] > best", "src[at] > best || (src[at] == best && best == 2)"), "ties"),
    ("argmin", cut(), "distinct close"),
    ("argmin", ("INFINITY", "9999.0f"), "offset"),
    ("argmin", (" < best", " <= best"), "offset ties"),
    ("scan", ("src[first + me]", "(src[first + me] == -1 ? 0 : src[first + me])"), "distinct"),
    ("scan", ("int left", "short left"), "large"),
    ("exclusive_scan", cut(), "distinct"),
    ("exclusive_scan", capped(), "large"),
    ("variance", cut(), "distinct"),
    ("variance", tuple(text.replace("row", "src") for text in ONE_PASS), "offset"),
    ("rstd", cut("row[at]"), "distinct"),
    ("rstd", ONE_PASS, "offset"),
    ("layernorm", cut("row[at]"), "distinct"),
    ("layernorm", ONE_PASS, "offset"),
    ("layernorm", (" + 1e-5f", ""), "zeros"),
    ("rmsnorm", (" + eps", ""), "zeros"),
    ("rmsnorm", cut("row[at]"), "distinct"),
    ("rmsnorm", ("row[at] * row[at]", "fminf(row[at] * row[at], 65504.0f)"), "offset"),
    *((name, fault, kinds) for name in ("softmax", "logsumexp") for fault, kinds in [
        (cut("row[at]"), "distinct"),
        (("-INFINITY", "0.0f"), "far-below"),
        (("fmaxf(best, row[at])", "row[at]"), "far-apart peak"),
        (("fmaxf(best, row[at])", "0.0f"), "offset far-below far-apart peak"),
    ]),
    ("histogram__many_bins", ("dst[bin], cell[bin]", "dst[bin], bin < 128 ? cell[bin] : 0"), "every-bin"),
    ("histogram__many_bins", ("dst[bin], cell[bin]", "dst[bin], cell[bin] & 31"), "ones"),
    ("byte_histogram", (">> shift", ">> (shift == 16 ? 8 : shift)"), "every-byte"),
    ("matmul", cut("left[row * amount + first + me]"), "distinct"),
    ("matmul", capped("left[row * amount + first + me]"), "large"),
    ("transpose", cut("src[row * width + column]"), "distinct"),
    ("transpose", capped("src[row * width + column]"), "large"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "fault", "kinds"), FAULTS, ids=[f"{name}-{kinds}" for name, _, kinds in FAULTS]
)
def test_some_faults_show_only_on_one_kind(name, fault, kinds):
    assert fault[0] in KERNELS[name]
    prepared = prepare(KERNELS[name].replace(*fault), op=op_of(name), **settings(name))
    reports = {
        kind: one_run.Run().quick.report(prepared.with_data(Pattern(kind))) for kind in kinds_for(name)
    }
    assert [kind for kind, report in reports.items() if report.kinds] == kinds.split()


@pytest.mark.parametrize(("name", "place"), [("softmax", 17), ("logsumexp", 0), ("logsumexp", 32)])
def test_a_peak_goes_where_the_max_does_not_look(name, place, check):
    source = KERNELS[name].replace("best = fmaxf", f"if (at != {place}) best = fmaxf")
    report = check(source, **settings(name))
    assert (report.verdict, report.trace.settings["data"]) == ("faulty", "peak")
    assert " --data peak" in f" {' '.join(report.options)}"


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "uint64", "float16", "bfloat16", "float64"])
def test_a_pattern_has_finite_values_for_any_count(name, dtype):
    for count in (1, 2, 70) if Pattern(name).fits(dtype) else ():
        values = Pattern(name, 3).values(count, dtype)
        assert (values.shape, values.dtype.name) == ((count,), dtype) and np.isfinite(values).all()


@pytest.mark.parametrize(("bins", "count"), [(256, 1), (256, 65), (100, 1000), (4096, 333)])
def test_consecutive_seeds_fill_every_bin(bins, count):
    seeds = range(97, 97 + seeds_to_fill(bins, count))
    values = np.concatenate([Pattern("every-bin", seed, bins).values(count, "int32") for seed in seeds])
    assert np.unique(values).tolist() == list(range(bins))


STATISTICS = {
    "two passes": """for (int c = 0; c < cols; c++) mean += (float)row[c];
        mean /= cols;
        for (int c = 0; c < cols; c++) squares += ((float)row[c] - mean) * ((float)row[c] - mean);""",
    "Welford": """for (int c = 0; c < cols; c++) {
            float v = row[c], step = v - mean;
            mean += step / (c + 1);
            squares += step * (v - mean);
        }""",
    "one pass": """for (int c = 0; c < cols; c++) { float v = row[c]; mean += v; squares += v * v; }
        mean /= cols;
        squares -= cols * mean * mean;""",
    "no mean": "for (int c = 0; c < cols; c++) squares += (float)row[c] * (float)row[c];",
}
NORM = """for (int c = 0; c < cols; c++)
        y[r * cols + c] = ((float)row[c] - mean) * rsqrtf(squares / cols + 1e-5f);"""


def by_row(op, method, cpp):
    return f"""#include <cuda_fp16.h>
#include <cuda_bf16.h>
__global__ void {op}(const {cpp}* x, {cpp}* y, int cols) {{
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    const {cpp}* row = x + r * cols;
    float mean = 0, squares = 0;
    {STATISTICS[method]}
    {"y[r] = squares / cols;" if op == "variance" else NORM}
}}"""


@pytest.mark.parametrize("cpp", ["float", "__half", "__nv_bfloat16"])
@pytest.mark.parametrize(
    ("op", "method"),
    [
        *((op, how) for op in ("layernorm", "variance") for how in ("two passes", "Welford")),
        ("rmsnorm", "no mean"),
    ],
)
def test_a_sound_method_passes_far_from_zero(op, method, cpp, check):
    report = check(by_row(op, method, cpp), n="4x100", block=4)
    assert (report.verdict, report.trace.op) == ("correct", op), report.findings


@pytest.mark.parametrize("op", ["layernorm", "variance"])
def test_one_pass_cancels_far_from_zero(op, check):
    report = check(by_row(op, "one pass", "float"), n="4x100", block=4)
    assert (report.verdict, report.trace.settings["data"]) == ("faulty", "offset")


NORMED = "(x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)"
SHARES = (
    "np.exp(src - src.max(1, keepdims=True)) / np.exp(src - src.max(1, keepdims=True)).sum(1, keepdims=True)"
)
ROWS = {"n": "4x33", "block": 4}


@pytest.mark.parametrize(
    ("sound", "wrong", "options"),
    [
        (*(by_row("f", how, "float") for how in ("Welford", "one pass")), ROWS | {"expect": NORMED}),
        (
            *(by_row("variance", how, "float") for how in ("Welford", "one pass")),
            ROWS | {"expect": "x.var(1)"},
        ),
        (
            KERNELS["softmax"],
            KERNELS["softmax"].replace(" - best", ""),
            settings("softmax") | {"expect": SHARES},
        ),
        (KERNELS["max"], KERNELS["max"].replace("-INFINITY", "0"), settings("max") | {"expect": "src.max()"}),
        (
            KERNELS["max"].replace("-INFINITY", "0"),
            KERNELS["max"],
            settings("max") | {"expect": "np.maximum(src, 0).max()"},
        ),
    ],
    ids=["layer norm", "variance", "softmax", "max", "max of ReLUs"],
)
def test_an_expression_gets_the_exposing_data_too(sound, wrong, options, check):
    assert [check(source, **options).verdict for source in (sound, wrong)] == ["correct", "faulty"]

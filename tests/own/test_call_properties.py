"""What must not change a verdict: names, a main() with the same sizes, or giving back what was assumed."""

import json
import random
import re
import subprocess
import sys

import pytest

SUM = """__global__ void k(const float* @x, float* @y, int @n) {
    __shared__ float s[32];
    int t = threadIdx.x, i = blockIdx.x * 32 + t;
    s[t] = i < @n ? @x[i] : 0;
    for (int d = 16; d; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
    if (!t) atomicAdd(@y, s[0]);
}"""
ROW_MAX = """__global__ void k(const float* @x, float* @y, int @rows, int @cols) {
    float v = -INFINITY;
    for (int c = threadIdx.x; c < @cols; c += 32) v = fmaxf(v, @x[blockIdx.x * @cols + c]);
    for (int d = 16; d; d /= 2) v = fmaxf(v, __shfl_down_sync(~0u, v, d));
    if (!threadIdx.x && blockIdx.x < @rows) @y[blockIdx.x] = v;
}"""
SOFTMAX = """__global__ void k(const float* @x, float* @y, int @rows, int @cols) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= @rows) return;
    float top = -INFINITY, total = 0;
    for (int c = 0; c < @cols; c++) top = fmaxf(top, @x[r * @cols + c]);
    for (int c = 0; c < @cols; c++) total += expf(@x[r * @cols + c] - top);
    for (int c = 0; c < @cols; c++) @y[r * @cols + c] = expf(@x[r * @cols + c] - top) / total;
}"""
TRANSPOSE = """__global__ void k(const float* @x, float* @y, int @rows, int @cols) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r < @rows && c < @cols) @y[c * @rows + r] = @x[r * @cols + c];
}"""
PRODUCT = """__global__ void k(const float* @x, const float* @w, float* @y, int @rows, int @cols, int @n) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r >= @rows || c >= @n) return;
    float v = 0;
    for (int i = 0; i < @cols; i++) v += @x[r * @cols + i] * @w[i * @n + c];
    @y[r * @n + c] = v;
}"""
KERNELS = {
    # The source; n and the block; the launch in a main(); each array's cells; and a fault.
    "sum": (SUM, "70", "32", "<<<3, 32>>>(x, y, 70)", {"x": 70, "y": 1}, ("d = 16", "d = 8")),
    "max": (ROW_MAX, "5x70", "32", "<<<5, 32>>>(x, y, 5, 70)", {"x": 350, "y": 5}, ("c += 32", "c += 64")),
    "softmax": (SOFTMAX, "12x7", "8", "<<<2, 8>>>(x, y, 12, 7)", {"x": 84, "y": 84}, ("total +=", "total =")),
    "transpose": (
        TRANSPOSE, "12x20", "8x8", "<<<dim3(3, 2), dim3(8, 8)>>>(x, y, 12, 20)", {"x": 240, "y": 240},
        ("c < @cols)", "c <= @cols)"),
    ),
    "matmul": (
        PRODUCT, "12x10", "8x8", "<<<dim3(2, 2), dim3(8, 8)>>>(x, w, y, 12, 10, 14)",
        {"x": 120, "w": 140, "y": 168}, ("v +=", "v ="),
    ),
}  # fmt: skip
MISLEADING = "B NT n rows cols width height stride offset block_size radius out in bias count eps".split()


def written(op, is_faulty=False, seed=None):
    source, *_, fault = KERNELS[op]
    source = source.replace(*fault) if is_faulty else source
    names = list(dict.fromkeys(re.findall(r"@(\w+)", source)))
    others = names if seed is None else random.Random(f"{op} {seed}").sample(MISLEADING, len(names))
    return re.sub(r"@(\w+)", lambda name: others[names.index(name[1])], source)


def with_main(op, is_faulty=False):
    launch, cells = KERNELS[op][3:5]
    lines = [
        f"float* {name}; cudaMallocManaged(&{name}, {count} * sizeof(float));"
        for name, count in cells.items()
    ]
    lines += [
        f"for (int i = 0; i < {count}; i++) {name}[i] = {'0' if name == 'y' else 'i * 37 % 101 / 8.0f - 5'};"
        for name, count in cells.items()
    ]
    return "\n".join(
        [written(op, is_faulty), "int main() {", *lines, f"k{launch};", "cudaDeviceSynchronize();", "}"]
    )


def sizes(op):
    return {"n": KERNELS[op][1], "block": KERNELS[op][2]}


@pytest.mark.parametrize("op", KERNELS)
@pytest.mark.parametrize("seed", range(2))
def test_names_change_no_verdict(op, seed, check):
    given = sizes(op) if seed else {}
    right = check(written(op, seed=seed), **given)
    assert (right.verdict, right.trace.op) == ("correct", op)
    wrong = check(written(op, True, seed), **sizes(op), op=op)
    assert wrong.verdict == "faulty"


@pytest.mark.parametrize("op", KERNELS)
def test_a_main_with_the_same_sizes_changes_no_verdict(op, check):
    right = check(with_main(op))
    assert (right.verdict, right.trace.op, str(right.trace.settings["n"])) == ("correct", op, sizes(op)["n"])
    assert check(with_main(op, True)).verdict == check(written(op, True), **sizes(op)).verdict != "correct"


@pytest.mark.parametrize("op", KERNELS)
@pytest.mark.parametrize("is_faulty", [False, True])
def test_options_repeat_the_verdict_and_the_formula_agrees(op, is_faulty, command, tmp_path):
    (file := tmp_path / "k.cu").write_text(written(op, is_faulty))

    def checked(*options):
        return command("check", file, *options, *"--backend model --seconds 120 --json".split()).json

    first = checked(*("--n", sizes(op)["n"], "--block", sizes(op)["block"]) if is_faulty else ())
    again = checked(*first["options"])
    assert (again["verdict"], again["result"]) == (first["verdict"], first["result"])
    assert {name for name, source in again["sources"].items() if source == "assumed"} <= {"data"}
    if not is_faulty:
        kept = re.sub(r"--(op|per|result|data) \S+", "", " ".join(first["options"])).split()
        assert checked(*kept, "--expect", first["formula"])["verdict"] == "correct"


@pytest.mark.parametrize("op", KERNELS)
def test_exec_recognises_what_check_does(op, tmp_path):
    (file := tmp_path / "k.cu").write_text(with_main(op))
    words = [sys.executable, "-m", "reduction_lab.engine.cli", "exec", file, "--report", tmp_path / "r.json"]
    ran = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert json.loads((tmp_path / "r.json").read_text())["launches"][0]["problem"] == op, ran.stderr

"""A histogram is tried on every bin that it declares, and the headline says which those are."""

import pytest


def direct(count="atomicAdd(&out[v], 1);", of="int", more=""):
    return f"""__global__ void histogram(const {of}* in, unsigned* out, int n{more}) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {{ auto v = in[i]; {count} }}
}}"""


def private(
    bins=256, array="", cleared="", merged="", merge="atomicAdd(&out[b], s[b]);", at="in[i]", more=""
):
    return f"""__global__ void histogram(const int* in, unsigned* out, int n{more}) {{
    {array or f"__shared__ unsigned s[{bins}];"}
    for (int b = threadIdx.x; b < {cleared or bins}; b += blockDim.x) s[b] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&s[{at}], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < {merged or bins}; b += blockDim.x) {{ {merge} }}
}}"""


def with_host(kernel, bins):
    return f"""{kernel}
int main() {{
    int n = 1000, *in; unsigned* out;
    cudaMalloc(&in, n * sizeof(int)); cudaMalloc(&out, {bins} * sizeof(unsigned));
    cudaMemset(out, 0, {bins} * sizeof(unsigned));
    histogram<<<(n + 127) / 128, 128>>>(in, out, n);
}}"""


def per_warp(pitch, merged):
    return private(
        array=f"__shared__ unsigned s[4 * {pitch}];",
        cleared=f"4 * {pitch}",
        merged=merged,
        at=f"threadIdx.x / 32 * {pitch} + in[i]",
        merge=f"for (int w = 0; w < 4; w++) atomicAdd(&out[b], s[w * {pitch} + b]);",
    )


NUMBA = """from numba import cuda
@cuda.jit
def histogram(values, counts):
    i = cuda.grid(1)
    if i < values.size and values[i] < counts.size{}:
        cuda.atomic.add(counts, values[i], 1)
"""
BYTES = "for (int k = 0; k < 32; k += 8) atomicAdd(&out[v >> k & {}], 1);"
DYNAMIC = {"array": "extern __shared__ unsigned s[];", "more": ", int bins"}
LAUNCH = {"n": 1000, "block": 128}
CORRECT = {
    "bytes of text": (direct(of="unsigned char"), {"n": 16384, "block": 256}, 256),
    "signed text": (direct(of="char"), {}, 128),
    "bytes of words": (direct(BYTES.format(255), "unsigned"), LAUNCH, 256),
    "floats": (direct("atomicAdd(&out[(int)v], 1);", "float"), LAUNCH, 256),
    "guarded": (direct("if (v < 100) atomicAdd(&out[v], 1);"), {}, 100),
    "clamped": (direct("atomicAdd(&out[min(v, 49)], 1);"), LAUNCH, 50),
    "wrapped": (direct("atomicAdd(&out[v % 7], 1);"), LAUNCH, 7),
    "four bins": (private(4), LAUNCH, 4),
    "1,024 bins": (private(1024), {}, 1024),
    "4,096 bins for few inputs": (private(4096), {"n": 40, "block": 32}, 4096),
    "one block for few inputs": (private(256), {"n": 40, "block": 64, "grid": 1}, 256),
    "a parameter": (direct("if (v < bins) atomicAdd(&out[v], 1);", more=", int bins"), {}, None),
    "a given parameter": (
        private("bins", "__shared__ unsigned s[1024];", more=", int bins"),
        LAUNCH | {"args": {"bins": 300}},
        300,
    ),
    "dynamic": (private("bins", **DYNAMIC), LAUNCH, None),
    "allocated": (with_host(direct(), 1024), {}, 1024),
    "few allocated": (with_host(direct(), 6), {}, 6),
    "oversized shared array": (with_host(private(100, "__shared__ unsigned s[256];"), 100), {}, 100),
    "a bin for the rest": (private(257, merged=256, at="min(in[i], 256)"), LAUNCH, 256),
    "a copy per warp": (per_warp(256, 256), LAUNCH, 256),
    "padded copies": (per_warp(257, 256), LAUNCH, 256),
    "stored per block": (private(64, merge="out[blockIdx.x * 64 + b] = s[b];"), LAUNCH, 64),
    "added per block": (direct("atomicAdd(&out[blockIdx.x * 256 + v], 1);"), {}, 256),
    "replicas": (direct("atomicAdd(&out[blockIdx.x % 3 * 100 + v], 1);"), LAUNCH, 100),
    "expected": (private(1024), {"expect": "np.bincount(in, minlength=1024)"}, 1024),
    "wide, and expected": (
        private(10, at="in[i] / 10"),
        {"expect": "np.bincount(in // 10, minlength=10)"},
        100,
    ),
    "numba": (NUMBA.format(""), {"dtype": "int32"}, None),
}
FAULTY = {
    "seven bits": (direct("atomicAdd(&out[v & 127], 1);", "unsigned char"), {"args": {"out": "output[256]"}}),
    "a byte of seven bits": (direct(BYTES.format("(k == 24 ? 127 : 255)"), "unsigned"), LAUNCH),
    "last bin not merged": (private(merged=255), LAUNCH),
    "last bin not cleared": (private(cleared=255), LAUNCH),
    "upper bins of 4,096": (private(4096, cleared=1024, merged=1024), {"n": 40, "block": 32}),
    "one bin of 1,024": (
        private(1024, merge="if (b != 700) atomicAdd(&out[b], s[b]);"),
        {"n": 40, "block": 64, "grid": 1},
    ),
    "halves mixed up": (private(merge="atomicAdd(&out[b], s[b % 128]);"), {"n": 1024, "block": 128}),
    "upper bins swapped": (
        private(merge="atomicAdd(&out[b], s[b < 128 ? b : b ^ 1]);"),
        {"n": 1024, "block": 128},
    ),
    "short of a parameter": (
        direct("if (v < bins - 1) atomicAdd(&out[v], 1);", more=", int bins"),
        LAUNCH | {"args": {"bins": 64}},
    ),
    "dynamic, one turn": (
        private("bins", merged="min(bins, blockDim.x)", **DYNAMIC),
        LAUNCH | {"args": {"bins": 300}},
    ),
    "dynamic bytes": (private(128, "extern __shared__ unsigned s[];"), LAUNCH | {"shared_bytes": 1024}),
    "short of the allocation": (with_host(direct("if (v < 512) atomicAdd(&out[v], 1);"), 1024), {}),
    "half of each copy": (per_warp(256, 128), LAUNCH),
    "half per block": (private(64, merge="out[blockIdx.x * 64 + b] = b < 32 ? s[b] : 0;"), LAUNCH),
    "always the first bin": (direct("atomicAdd(&out[v < 0], 1);"), LAUNCH | {"op": "histogram"}),
    "expected": (
        private(1024, merged=512),
        {"n": 100, "block": 128, "expect": "np.bincount(in, minlength=1024)"},
    ),
    "wide, and expected": (
        private(10, merged=9, at="in[i] / 10"),
        {"expect": "np.bincount(in // 10, minlength=10)"},
    ),
    "without atomics": (direct("out[v]++;"), {}),
    "letters without atomics": (direct("if (v >= 'a' && v <= 'z') out[(v - 'a') / 4]++;", "char"), {}),
    "numba": (NUMBA.format(" - 1"), {"dtype": "int32"}),
}
OTHER_BINS = {
    "wide": direct("atomicAdd(&out[v / 16], 1);", "unsigned char"),
    "a width": direct("atomicAdd(&out[v / width], 1);", more=", int width"),
    "letters": direct("int p = v - 'a'; if (p >= 0 && p < 26) atomicAdd(&out[p / 4], 1);", "char"),
    "unguarded letters": direct("atomicAdd(&out[v - 'a'], 1);", "char"),
    "from one": direct("atomicAdd(&out[v - 1], 1);"),
    "scaled": direct("atomicAdd(&out[v * bins / 256], 1);", "unsigned char", ", int bins"),
    "fractions": direct("atomicAdd(&out[(int)(v * 64)], 1);", "float"),
    "shared fractions": private(64, at="(int)(in[i] * 64)").replace("const int", "const float"),
    "a range": direct(
        "atomicAdd(&out[min(max(int((v - lo) / (hi - lo) * bins), 0), bins - 1)], 1);",
        "float",
        ", int bins, float lo, float hi",
    ),
    "shared wide": private(64, at="in[i] >> 2"),
    "allocated wide": with_host(direct("atomicAdd(&out[v / 10], 1);"), 10),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_one_passes_with_its_range_in_the_headline(name, check):
    source, settings, bins = CORRECT[name]
    report = check(source, **settings)
    assert report.verdict == "correct", (report.standing.headline, report.findings, report.trace.doubts)
    assert (f"from 0 to {bins - 1:,}" if bins else "from 0 to ") in report.standing.headline


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_in_the_upper_bins_is_found(name, check):
    source, settings = FAULTY[name]
    report = check(source, **settings)
    assert report.verdict == "faulty", report.standing.headline


@pytest.mark.parametrize("name", OTHER_BINS)
def test_wide_or_offset_bins_are_never_called_wrong(name, check):
    report = check(OTHER_BINS[name])
    assert report.verdict in ("correct", "unverified") and not report.findings, report.standing.headline


def test_bins_that_could_not_all_be_tried_are_no_pass(check):
    report = check(private(4096), n=8, block=32, grid=1)
    assert report.verdict == "unverified"
    assert "too short to try all 4,096 bins" in report.trace.doubts[0]

"""`exec` takes the command line that nvcc would: several files, and its flags."""

from pathlib import Path

import pytest

from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.own.programs.cpp.build_errors import build_error
from reduction_lab.engine.own.programs.cpp.command_line import read_command_line
from reduction_lab.engine.own.programs.cpp.flags import Flags

FILES = {
    "a.cu": """#include <cstdio>
#include <cublas_v2.h>
#include "../common/book.h"
#include "shape.h"
extern "C" int offset(void);
void in_other_file(int *);
static __device__ int bias = 1;
static __global__ void add(int *out) { out[threadIdx.x] = TIMES * threadIdx.x + bias; }
int main(int, char **words) {
  int *out;
  cudaMallocManaged(&out, WIDTH * sizeof(int));
  add<<<1, WIDTH>>>(out);
  in_other_file(out);
  cudaDeviceSynchronize();
  printf("%d %s\\n", out[3] + offset(), words[1]);
}
""",
    "b.cu": """static __device__ int bias = 100;
static __global__ void add(int *out) { out[threadIdx.x] += bias; }
void in_other_file(int *out) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  add<<<1, 32, 0, stream>>>(out);
}
""",
    "c.c": "int offset(void) { int class = 1000; return class; }\n",
    "include/shape.h": "#define WIDTH 32\n",
    "calls.cu": """#include <cstdio>
extern __device__ int bias;
__device__ int scaled(int);
static __global__ void fill(int *out) { out[threadIdx.x] = scaled(threadIdx.x) + bias; }
int main() { int *out; cudaMallocManaged(&out, 128); fill<<<1, 32>>>(out); cudaDeviceSynchronize(); printf("%d", out[3]); }
""",  # noqa: E501
    "called.cu": "__device__ int bias = 1;\n__device__ int scaled(int x) { return 10 * x; }\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "include").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


def test_several_files_with_the_usual_flags(run):
    flags = """-O3 -std=c++17 -gencode arch=compute_70,code=sm_70 -Iinclude -D TIMES=10 -L/absent -lcublas -lm
        -Xcompiler -Wall -lineinfo --use_fast_math -o sum --default-stream per-thread"""
    status, out, err, report = run("a.cu", *flags.split(), "b.cu", "c.c", "--", "d.cu")
    assert out == "1131 d.cu\n" and not Path("sum").exists(), err
    assert [(each["file"], each["line"]) for each in report["launches"]] == [("a.cu", 12), ("b.cu", 6)]
    assert "cublas_v2.h was not found" in report["notes"][0] and "built for sm_90" in report["notes"][2]
    # With the legacy default stream, the second launch would have waited for the first.
    assert (status, [(each["kind"], each["file"]) for each in report["findings"]]) == (
        1,
        [("race-global", "b.cu")],
    )


def test_a_kernel_calls_into_another_file_with_rdc(run):
    status, out, err, _ = run("calls.cu", "called.cu", "-rdc=true", "-o", "page.html")
    assert (status, out) == (0, "31") and Path("page.html").exists(), err


def test_a_header_that_is_needed_is_named(run):
    status, _, err, _ = run("a.cu")
    assert status == 2 and "The header shape.h was not found" in err and "library cuBLAS" in err


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (
            "/usr/bin/ld: cannot find -lpng: No such file or directory",
            "linked with libpng, which was not found",
        ),
        ("a.cu:3: undefined reference to `go(int*)'", "uses go(int*), but does not define it"),
        ("fatal error: when writing output to a.ii: No space left on device", "no fault of the program"),
    ],
)
def test_a_failed_build_names_its_cause(tmp_path, log, words):
    assert words in str(build_error("a.cu", log, tmp_path))


@pytest.mark.parametrize(
    ("words", "why"), [("--reprot x", "not a flag"), ("-I", "needs a value"), ("-ptx", "no program")]
)
def test_a_flag_that_cannot_work_is_refused(nvcc, words, why):
    with pytest.raises(InputError, match=why):
        Flags(read_command_line(words.split()).flags)


def test_faults_that_compiling_hides_are_found_in_headers_and_with_rdc(run):
    Path("inc").mkdir()
    Path("inc/kernels.cuh").write_text("""#pragma once
__device__ float next(float);
__host__ __device__ inline float at(float (&tile)[4][8], int column) { return tile[0][column]; }
namespace {
__global__ void strays(float *x, int column) {
  __shared__ float tile[4][8];
  tile[threadIdx.x / 8][threadIdx.x % 8] = 1;
  __syncthreads();
  x[threadIdx.x] = next(at(tile, column));
} }""")
    Path("next.cu").write_text("__device__ float next(float x) { return x + 1; }")
    Path("m.cu").write_text(
        '#include "kernels.cuh"\nint main() { float *x; cudaMalloc(&x, 128); strays<<<1, 32>>>(x, 8); }'
    )
    status, _, err, report = run("m.cu", "next.cu", "-rdc=true", "-Iinc")
    found = [(each["kind"], each["file"], each["line"]) for each in report["findings"]]
    assert (status, found, report["unfinished"]) == (1, [("oob-shared", "inc/kernels.cuh", 3)], []), err

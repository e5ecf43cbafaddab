"""Notebooks as Colab's students write them."""

import json
from pathlib import Path

import pytest

pytest.importorskip("numba_cuda")

SETUP = (
    """!touch ran && nvidia-smi
%load_ext nvcc4jupyter
import numpy as np
from numba import cuda
remainder = (7
% 4)
text = """
    + '''"""
!kept
"""'''
)
KERNEL = """@cuda.jit
def total(values, out):
    out[0] += values[cuda.threadIdx.x]
"""
LAUNCH = """%%time
out = cuda.to_device(np.zeros(1))
%timeit -n 10 total[1, 32](cuda.to_device(np.ones(32)), out)
remainder, text"""
HEADER = """%%writefile add.cuh
__global__ void add(int *out) {
  *out += threadIdx.x;
}"""
PROGRAM = """%%writefile sum.cu
#include <cstdio>
#include "add.cuh"
int main(int, char **words) {
  int *out;
  cudaMallocManaged(&out, 4);
  *out = 0;
  add<<<1, 32>>>(out);
  cudaDeviceSynchronize();
  puts(words[1]);
}"""
BUILD = """!nvcc -arch=sm_75 \\
   -o sum sum.cu
for n in (1, 2):
    !nvprof ./sum {n * 5} 2>&1"""
CELL = """%%cuda -c "-DWORD=7"
#include <cstdio>
int main() {
  printf("%d\\n", WORD);
  cudaFree((void *)8);
}"""


def notebook(*sources):
    cells = [{"cell_type": "code", "source": each.splitlines(keepends=True)} for each in sources]
    Path("lab.ipynb").write_text(
        json.dumps({"cells": [{"cell_type": "markdown", "source": "# Lab"}, *cells]})
    )
    return "lab.ipynb"


def test_numba_and_cpp_cells_run_in_order_and_findings_name_the_cell(run, nvcc):
    Path("sum.cu").write_text("the user's own")
    name = notebook(SETUP, KERNEL, LAUNCH, HEADER, PROGRAM, BUILD, CELL, "%%bash\ntouch ran")
    status, out, err, report = run(name, "-o", "page.html")
    assert (status, out) == (1, "(3, '\\n!kept\\n')\n5\n10\n7\n"), err
    assert [(each["kind"], each["file"], each["cell"], each["line"]) for each in report["findings"]] == [
        ("race-global", name, 3, 3),
        ("race-global", name, 5, 3),
        ("host-call", name, 8, 5),
    ]
    assert [(each["cell"], each["line"]) for each in report["launches"]] == [(4, 3), (6, 8), (6, 8)]
    assert "lab.ipynb:cell 5:3: race-global" in err and "3 │ *out += threadIdx.x;" in err
    assert "launch 2, add" in err and "Skipped the shell command 'touch ran' on line 1 of cell 2." in err
    assert not Path("ran").exists() and Path("sum.cu").read_text() == "the user's own"


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("x = 1\n1 / 0", 1, 'File "lab.ipynb:cell 2", line 2'),
        ("from google_colab import drive", 2, "needs the module google_colab"),
        ("def f(:", 1, "SyntaxError"),
    ],
)
def test_an_exception_ends_the_run_at_its_cell(run, source, status, words):
    ran, out, err, _ = run(notebook(source, "print('later')"))
    assert (ran, out) == (status, "") and words in err and "reduction_lab" not in err


def test_a_file_that_is_no_notebook_is_refused(run):
    Path("lab.ipynb").write_text("[]")
    status, _, err, _ = run("lab.ipynb")
    assert status == 2 and "not a Jupyter notebook" in err

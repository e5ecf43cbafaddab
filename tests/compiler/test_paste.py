"""However a text was mangled on its way here, the kernel is the same and its lines keep their numbers."""

import html
import json
import re

import pytest

from reduction_lab.engine.compiler.paste.repair import decode
from reduction_lab.engine.compiler.source import Source, clean
from reduction_lab.engine.core.errors import InputError, LimitError

MANGLINGS = {
    "crlf": (lambda text: text.replace("\n", "\r\n"), 0),
    "cr": (lambda text: text.replace("\n", "\r"), 0),
    "bom": (lambda text: text.encode("utf-8-sig"), 0),
    "utf-16": (lambda text: text.encode("utf-16"), 0),
    "tabs": (lambda text: text.replace("    ", "\t"), 0),
    "no-break spaces": (lambda text: text.replace(" ", "\u00a0"), 0),
    "curly quotes": (lambda text: re.sub(r'"(\w+)"', "\u201c\\1\u201d", text), 0),
    "indented": (lambda text: re.sub(r"(?m)^", "    ", text), 0),
    "quoted": (lambda text: re.sub(r"(?m)^", "> ", text), 0),
    "numbered": (lambda text: "\n".join(f"{i:3} {line}" for i, line in enumerate(text.split("\n"), 1)), 0),
    "entities": (lambda text: html.escape(text, quote=False), 0),
    "fenced": (lambda text: f"It's wrong, isn't it?\n```cuda\n{text}```\nThanks (really!\n", 2),
    "unclosed fence": (lambda text: f"```\n{text}", 1),
    "closing fence alone": (lambda text: f"{text}```\n", 0),
    "notebook": (lambda text: f"!pip install numba\n%load_ext nvcc4jupyter\n%%cuda\n{text}", 3),
}


@pytest.mark.parametrize("how", MANGLINGS)
@pytest.mark.parametrize(
    ("name", "kind", "line"),
    [("whole-program.cu", "narrowing", 12), ("shared-counter.py", "race-shared", 12)],
)
def test_the_finding_stays_on_its_line(name, kind, line, how, case, check):
    mangle, added = MANGLINGS[how]
    report = check(mangle(case(name)), n=64, block=64, shared_bytes=256)
    assert (report.findings[0].kind, report.findings[0].line) == (kind, line + added)


@pytest.mark.parametrize("eaten", [r"\1", r"**\1**", r"_\1_"])
def test_eaten_underscores_are_restored_and_said(eaten, case):
    for name in (
        "whole-program.cu",
        "barrier-in-uneven-loop.cu",
        "shuffle-mask-zero.cu",
        "ok-last-block-adds.cu",
    ):
        paste = clean(re.sub(r"__(\w+?)__", eaten, case(name)))
        assert paste.text == case(name)
        assert "__global__ (line" in paste.repairs[0]


def test_variables_named_like_qualifiers_are_left_alone():
    text = """// the shared tile and the global result
__global__ void k(float* global, int device) {
    extern __shared__ float shared[];
    shared[0] = global[device];
    float* host = shared + 1;
    global += device * 2;
}"""
    assert (clean(text).text, clean(text).repairs) == (text, ())


def test_an_operator_at_the_start_of_a_line_is_no_notebook_command():
    text = "__global__ void k(int* x) {\n  if (x[0] &&\n!x[1]) x[2] = x[3]\n%blockDim.x;\n}"
    assert clean(text).text == text


def test_a_python_session_loses_its_prompts_and_output():
    assert (
        clean(">>> @cuda.jit\n... def k(x):\n...     pass\n...\n>>> 1\n1").text
        == "@cuda.jit\ndef k(x):\n    pass\n\n1\n"
    )


def test_a_macro_may_stand_for_global():
    assert Source.of('#define KERNEL extern "C" __global__\nKERNEL void k(int* x) {}').kernels[0].name == "k"


def test_a_notebook_gives_its_code_cells(case):
    cells = [
        {"cell_type": "markdown", "source": ["# Title"]},
        {"cell_type": "code", "source": case("ragged-tail.py").splitlines(keepends=True)},
    ]
    assert decode(json.dumps({"cells": cells}).encode(), "mine.ipynb") == case("ragged-tail.py")


def test_a_kernel_in_a_python_string_is_cuda(case):
    source = Source.of(
        f"import cupy\ncode = r'''\n{case('tree-stops-at-64.cu')}'''\ncupy.RawKernel(code, 'k')"
    )
    assert [(kernel.name, kernel.line) for kernel in source.kernels] == [("hybrid_sum", 3)]


@pytest.mark.parametrize(
    ("content", "error", "words"),
    [
        (" \n", InputError, "no code"),
        (b"\x7fELF\0\0", InputError, "binary"),
        ("x" * 200_001, LimitError, "200,000 characters"),
        ("print(1)", InputError, "No kernel was found"),
        ("@cuda.reduce\ndef add(a, b):\n    return a + b", InputError, "Numba's own kernel"),
    ],
    ids=["empty", "binary", "long", "host only", "reduce"],
)
def test_what_is_no_kernel_is_refused(content, error, words, check):
    with pytest.raises(error, match=words):
        check(content, n=1, block=1)


POST = """Hello all,

I'm stuck (again :( and my total's wrong once there's more than 8 values.
Kernel
global void add(float v, float *out) {
extern shared float cell;
int i = blockIdx.xblockDim.x + threadIdx.x;
cell[i] = v[i];
}
I call it like this: add<<<1, 64>>>(a, b);
What am I doing wrong?
Thanks"""


def test_a_whole_forum_post_keeps_its_code_on_its_lines():
    paste = clean(POST)
    assert [line.strip() for line in paste.text.split("\n")] == [
        *[""] * 4,
        "__global__ void add(float v[], float *out) {",
        "extern __shared__ float cell[];",
        "int i = blockIdx.x*blockDim.x + threadIdx.x;",
        "cell[i] = v[i];",
        "}",
        "add<<<1, 64>>>(a, b);",
        *[""] * 2,
    ]
    assert len(paste.repairs) == 3


def test_code_that_reads_like_prose_is_left_alone():
    text = """/* this is my kernel,
   and it is slow. */
#define SAY(x) \\
    this is not code at all
Pair
combine(Pair first, Group group, T in);
INLINE
__device__ Pair f(float v) { return v[0]; }"""
    assert clean(text).text == text

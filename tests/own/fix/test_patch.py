"""The diff applies to the file as it was saved, and changes only the lines of the fix."""

import json

import pytest

from reduction_lab.engine.compiler.paste.repair import decode
from reduction_lab.engine.compiler.source import clean
from reduction_lab.engine.own.fix.patch import patch_for

KERNEL = """\
__global__ void total(float *x) {
\t// größe
\tif (threadIdx.x < 8) x[0] += 1;
\tx[1] = 2;
}
"""
OLD, NEW = "\tx[1] = 2;\n", "\t__syncthreads();\n\tif (threadIdx.x < 1) x[1] = 2;\n"
SAVED = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "quoted": lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
    "forum": lambda text: f"Why is this wrong?\n```\n{text.replace('__global__', 'global')}```\nThanks",
}


def patch_of(saved, filename="my kernel.cu"):
    read = clean(decode(saved, filename)).text
    return patch_for(saved, filename, read, read.replace(OLD, NEW))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_only_the_fix_changes(save, patched):
    saved = save(KERNEL).encode()
    patch = patch_of(saved)
    assert patched(saved, patch.diff) == patch.source.encode() == save(KERNEL.replace(OLD, NEW)).encode()
    assert not patch.caveat


def test_a_change_to_a_last_line_that_has_no_end(patched):
    saved = b"from numba import cuda\r\nx = 1"
    patch = patch_for(saved, "k.py", "from numba import cuda\nx = 1", "from numba import cuda\nx = 1\ny = 2")
    assert patched(saved, patch.diff) == saved + b"\r\ny = 2"


def test_repairs_that_the_fix_would_undo_come_with_it(patched):
    saved = KERNEL.replace("<", "&lt;").encode()
    assert patched(saved, patch_of(saved).diff).decode() == KERNEL.replace(OLD, NEW)


@pytest.mark.parametrize(
    ("saved", "filename", "says"),
    [
        (KERNEL.encode("utf-16"), "k.cu", "UTF-16"),
        (KERNEL.encode("latin-1"), "k.cu", "not UTF-8"),
        (json.dumps({"cells": [{"cell_type": "code", "source": [KERNEL]}]}), "k.ipynb", "notebook"),
    ],
)
def test_it_says_where_patch_cannot_apply(saved, filename, says):
    patch = patch_of(saved, filename)
    assert says in patch.caveat
    assert NEW in patch.source and "+\t__syncthreads();" in patch.diff

"""New statements take the text's own layout, and no comment is lost."""

import pytest

from reduction_lab.engine.compiler.languages import code_of
from reduction_lab.engine.compiler.paste.repair import Paste
from reduction_lab.engine.compiler.syntax.changes import applied
from reduction_lab.engine.compiler.syntax.layout import Layout

HEADS = {"cuda": "__global__ void k(int *a) {\n", "numba": "def k(a):\n"}


def edited(language, body, how, *arguments):
    """The body after an edit at its statement that starts with `a[0]`."""
    tail = "}\n" * (language == "cuda")
    code = code_of(Paste(HEADS[language] + body + tail, language), "k", 1)
    statement = next(each for each in code.walk("simple") if each.text.startswith("a[0]"))
    text = applied(code.text, getattr(Layout(code), how)(statement, *arguments))
    return text.removeprefix(HEADS[language]).removesuffix(tail)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("\ta[0] = 1;  // größe\n", "\ta[0] = 1;  // größe\n\tnew();\n"),
        ("  if (a) a[0] = 1;\n", "  if (a) { a[0] = 1; new(); }\n"),
        ("  if (a)  // why\n    a[0] = 1;\n", "  if (a) {  // why\n    a[0] = 1;\n    new();\n  }\n"),
        (
            "  while (a)\n  {\n    if (a)\n      a[0] = 1;\n  }\n",
            "  while (a)\n  {\n    if (a)\n    {\n      a[0] = 1;\n      new();\n    }\n  }\n",
        ),
        ("  a[0] = 1; a[1] = 2;\n", "  a[0] = 1; new(); a[1] = 2;\n"),
    ],
)
def test_after_in_cpp(body, wanted):
    assert edited("cuda", body, "after", ["new();"]) == wanted


@pytest.mark.parametrize(
    ("language", "body", "how", "argument", "wanted"),
    [
        ("cuda", "  // why\n  a[0] = 1;\n", "before", ["new();"], "  new();\n  // why\n  a[0] = 1;\n"),
        ("cuda", "  if (a || b) a[0] = 1;\n", "guard", "c", "  if ((a || b) && c) a[0] = 1;\n"),
        ("cuda", "  if (a) a[0] = 1; else b();\n", "guard", "c", "  if (a) { if (c) a[0] = 1; } else b();\n"),
        ("numba", "\ta[0] = 1  # größe\n", "guard", "c", "\tif c:\n\t\ta[0] = 1  # größe\n"),
        (
            "numba",
            "  # why\n  a[0] = (1 +\n    2)\n",
            "guard",
            "c",
            "  # why\n  if c:\n    a[0] = (1 +\n      2)\n",
        ),
        ("numba", "  if a: a[0] = 1\n", "after", ["new()"], "  if a:\n    a[0] = 1\n    new()\n"),
        ("numba", "  if a or b:\n    a[0] = 1\n", "guard", "c", "  if (a or b) and c:\n    a[0] = 1\n"),
    ],
)
def test_other_edits(language, body, how, argument, wanted):
    assert edited(language, body, how, argument) == wanted


def test_removing_keeps_the_comment_and_a_body():
    assert edited("cuda", "  a[0] = 1;  // why\n  b();\n", "remove") == "  // why\n  b();\n"
    assert edited("numba", "  if a:\n    a[0] = 1\n", "remove") == "  if a:\n    pass\n"

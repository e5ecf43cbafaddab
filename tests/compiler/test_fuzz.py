"""Whatever a text holds, reading it gives device code on the same lines, or a LabError."""

import math
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from reduction_lab.engine.compiler.cpp import declarations
from reduction_lab.engine.compiler.cpp.extract import SourceProgram
from reduction_lab.engine.compiler.numba.device import Reader
from reduction_lab.engine.compiler.numba.shapes import uses
from reduction_lab.engine.compiler.outline import Given
from reduction_lab.engine.compiler.python.constants import Constants
from reduction_lab.engine.compiler.python.script import Script
from reduction_lab.engine.compiler.source import Source
from reduction_lab.engine.core.errors import LabError

TESTS = Path(__file__).parents[1]
SEEDS = [*sorted((TESTS / "cases").glob("*.[pc][yu]")), TESTS / "compiler" / "kernels.cu"]
LAUNCH = (
    "\na = np.arange(64).reshape(8, 8)\nNAME[(a.size + 1) // 2, 4, 0, 8](cuda.to_device(a), a.shape[0])\n"
)
PIECES = [
    *"{}()[]<>;,:=#\"'\\@*.\n\t",
    *(
        "<<<",
        ">>>",
        "/*",
        "//",
        "```",
        '"""',
        'R"(',
        "\\\n",
        "\u00a0",
        "\ud800",
        "**",
        "-",
        "0",
        "1e999",
        "None",
    ),
    *("template", "struct", "namespace", "typedef", "__global__", "#define ", "#include", "operator"),
    *("def ", "lambda: ", "@cuda.jit", "cuda", "np.zeros(3)", "float32", "range(9**99)", ".shape", ".astype"),
]
ROUNDS = 40


def mutated(text, chance):
    tokens = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.choice([0, 1, 1, 1, 8])] = [
            chance.choice([chance.choice(PIECES), "", *tokens[::40]])
        ]
    return "".join(tokens)


def read(text):
    source = Source.of(text)
    for kernel in source.kernels[:3]:
        source.launch(kernel, Given(most_cells=50, most_threads=50))
        source.launch(kernel, Given({"n": 100, "count": 100}, {"values": (100,)}, (32,), "float32"))
    if source.paste.language == "numba":
        reader = Reader(Script(source.paste.text), Constants())
        return [uses(reader.device_code(kernel, math.inf)) for kernel in reader.kernels()]
    program = SourceProgram.of(source.paste.text, {}, ())
    for chunk in list(program.kernels(program.source).values())[:3]:
        kept = program.needed(chunk)
        (code,) = program.device_code(kept).values()
        for line, pasted in zip(code.split("\n"), source.paste.text.split("\n"), strict=True):
            assert all(letter in (" ", pasted[column]) for column, letter in enumerate(line))
        declarations.template_parameters(chunk)
        declarations.device_variables(kept)
        for parameter in declarations.parameters(chunk):
            declarations.fields(parameter, kept)
    return program.kernels(program.source)


@pytest.mark.parametrize("seed", SEEDS, ids=lambda path: path.stem)
def test_mutated_sources(seed):
    text, chance, readable = seed.read_text(encoding="utf-8"), random.Random(seed.name), 0
    if seed.suffix == ".py":
        text += LAUNCH.replace("NAME", Source.of(text).kernels[0].name)
    for _ in range(ROUNDS):
        with suppress(LabError):
            readable += bool(read(mutated(text, chance)))
    assert readable


@pytest.mark.parametrize(
    "text", ["(" * 5000, "x = " + "-" * 5000 + "1", "x = " + "1+" * 20000 + "1"], ids=range(3)
)
def test_deep_nesting(text):
    with pytest.raises(LabError):
        read(f"@cuda.jit\ndef k(a):\n    {text}\n")

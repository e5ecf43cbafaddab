"""Whatever hazard is blamed on whatever line, the edits keep the text well formed, with all its comments."""

import ast
import re
from pathlib import Path

import pytest

from reduction_lab.engine.compiler.languages import code_of
from reduction_lab.engine.compiler.source import Source, clean
from reduction_lab.engine.compiler.syntax.changes import applied
from reduction_lab.engine.core.trace import hazards
from reduction_lab.engine.own.fix.edits.edit import Symptoms
from reduction_lab.engine.own.fix.edits.propose import edits_for

FOLDERS = [Path(__file__).parent / "kernels", Path(__file__).parents[2] / "cases"]
KERNELS = sorted(path for folder in FOLDERS for path in folder.iterdir() if path.suffix in (".cu", ".py"))


def blamed(line, earlier, array):
    """One hazard of each family."""
    write = hazards.Access(0, 0, 0, line, 0, "write")
    cell = {"array": array, "cell": 64}
    sizes = {"array_bytes": 256, "cell_bytes": 4, "access_bytes": 4}
    for block, thread, action in ((0, 1, "read"), (0, 40, "write"), (1, 0, "read"), (1, 0, "write")):
        other = hazards.Access(0, block, thread, earlier if action == "read" else line, 0, action)
        yield hazards.Race(at=write, other=other, space="shared", cell_bytes=4, other_time=0, **cell)
    read = hazards.Access(0, 0, 0, line, 0, "read")
    yield hazards.OutOfBounds(at=read, space="global", outside="array", **sizes, **cell)
    yield hazards.OutOfBounds(at=write, space="shared", outside="dynamic", **sizes, **cell)
    yield hazards.UnwrittenRead(at=read, space="shared", reaches_output=True, **cell)
    yield hazards.AbsentLane(at=read, lane=1, reaches_output=True)
    yield hazards.DoesNotFit(at=read, before=1, after=0, bits=32)
    yield hazards.DroppedInput(at=read, fate="never-read", count=36, **cell)
    yield hazards.RepeatedInput(at=read, times=2, **cell)


def every_edit(text, kernel, every=3):
    paste = clean(text)
    code = code_of(paste, kernel, 1)
    names = [parameter.left.text for parameter in code.kernel.items]
    roles = dict(zip(names, ["input", "output", "count", *["value"] * len(names)], strict=False))
    lines = sorted({code.line(statement) for statement in code.walk("simple")})
    for earlier, line in list(zip([lines[0], *lines], lines, strict=False))[::-every]:
        array = next((cell.left.text for cell in code.on_line(line, "index")), "")
        for number, hazard in enumerate(blamed(line, earlier, array)):
            op = ("sum", "max", "argmax", "softmax", "variance")[(line + number) % 5]
            symptoms = Symptoms(
                kernel, ((hazard,),), op, {"sum": "add", "max": "max"}.get(op), (100,), (48,), (1,), 192, 384,
                roles, dict.fromkeys(names, ("int32", "float32")[line % 2]), "first", None, frozenset(),
            )  # fmt: skip
            yield from ((edit, applied(paste.text, edit.changes)) for edit in edits_for(code, symptoms))


def assert_well_formed(text, edit, edited, python):
    said = f"{edit.advice}\n{edited}"
    if python:
        compile(edited, said, "exec", ast.PyCF_ONLY_AST)
    for pair in ("()", "[]", "{}"):
        assert edited.count(pair[0]) - edited.count(pair[1]) == text.count(pair[0]) - text.count(pair[1]), (
            said
        )
    for comment in re.findall(r"#.*" if python else r"//.*|/\*.*\*/", text):
        assert comment in edited, said


@pytest.mark.parametrize("path", KERNELS[::3], ids=lambda path: path.stem)
def test_edits_keep_the_text_well_formed(path):
    text = path.read_text(encoding="utf-8")
    edits = list(every_edit(text, Source.of(text).kernels[0].name))
    assert edits
    for edit, edited in edits:
        assert_well_formed(text, edit, edited, path.suffix == ".py")

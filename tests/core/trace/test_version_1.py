"""Every hazard that version 1 could hold becomes the variety that says the same."""

import json

import pytest

from reduction_lab.engine.analysis.findings.explanations import explain
from reduction_lab.engine.core.trace import file
from reduction_lab.tests.core.trace.test_file import TESTS, refused_or_shown, unpacked, with_value

OLD = (TESTS / "released" / "version-1" / "lesson-missing-barrier.rltrace").read_bytes()
RACE = json.loads(unpacked(OLD)["trace.json"])["trace"]["hazards"][0] | {"cell": 5, "timeline": []}


@pytest.mark.parametrize(
    ("kind", "detail", "numbers", "words"),
    [
        ("race-shared", "conflict", [4, 9], "either can come first"),
        ("race-global", "same-value", [4, 9], "the same value"),
        ("oob-shared", "dynamic", [8, 4, 4], "2 cells"),
        ("oob-global", "array", [40, 4, 4], "has only 10 cells"),
        ("oob-global", "wild", [0, 4, 4], "belongs to no array"),
        ("oob-global", "misaligned", [40, 4, 16], "not a multiple of 16"),
        ("uninit-read", "shared", [1], "[5], which nothing has written, and the value goes into"),
        ("uninit-read", "global", [0], "decides a branch"),
        ("uninit-read", "local", [1], "reads a cell of"),
        ("uninit-read", "register", [], "never set"),
        ("barrier-divergence", "left", [3, 8], "left the kernel"),
        ("barrier-divergence", "elsewhere", [3, 8], "Only 3 of 8"),
        ("barrier-divergence", "never-arrive", [255, 2], "0xff, but 2 of them"),
        ("bad-shuffle", "never-arrive", [255, 2], "0xff, but 2 of them"),
        ("bad-shuffle", "mask-omits", [6, 2], "mask 0x6 does not"),
        ("bad-shuffle", "absent-lane", [1], "from lane 5"),
        ("narrowing", "cut", [300, 44, 8], "300 into a 8-bit integer, which makes it 44"),
        ("narrowing", "to-integer", [1.5, 1, 32], "1.5 into a 32-bit integer"),
        ("narrowing", "to-float", [0.1, 0.125, 16], "16-bit float, which"),
        ("narrowing", "to-integer-latent", [1.0, 1, 32], "integer. That does not change"),
        ("narrowing", "to-float-latent", [1.0, 1.0, 32], "float. That does not change"),
        ("overflow", "float", [2.0, 3.0], "combines 2 and 3"),
        ("overflow", "cut", [300, 44, 8], "puts 300 into 8 bits"),
        ("overflow", "add", [100, 100, -56, 8], "100 + 100 = 200"),
        ("overflow", "sub", [-100, 100, 56, 8], "wraps around to 56"),
        ("overflow", "mul", [100, 2, -56, 8], "100 x 2"),
        ("wrong-result", "constant", [7, 1], "constant 7"),
        ("wrong-result", "stored", [], "writes it here"),
        ("wrong-result", "never-stored", [], "No thread writes"),
        ("wrong-result", "repeated", [3], "arrives 3 times"),
        ("wrong-result", "never-read", [], "ever reads it"),
        ("wrong-result", "left-in-register", [], "a register"),
        ("wrong-result", "left-in-cell", [6], "tile[6], written on"),
        ("wrong-result", "overwritten", [6], "tile[6], which thread"),
    ],
)
def test_a_hazard_keeps_its_kind_and_its_numbers(kind, detail, numbers, words):
    old = RACE | {"kind": kind, "detail": detail, "numbers": numbers, "home": "tile"}
    trace = file.loads(with_value(OLD, "trace/hazards", [old]))
    assert trace.hazards[0].kind == kind and words in explain(trace.hazards[0], trace).what
    assert file.loads(file.dumps(trace)).hazards == trace.hazards


@pytest.mark.parametrize(
    "path", ["", "/events", "/hazards", "/hazards/0", "/hazards/0/kind", "/hazards/0/numbers"]
)
@pytest.mark.parametrize("value", [None, "x", [1], {}])
def test_a_damaged_file_is_refused_or_shown(path, value):
    refused_or_shown(with_value(OLD, f"trace{path}", value))

"""Every case gets its kinds on one of its lines, and the correct ones no finding."""

import json
from pathlib import Path

import pytest

from reduction_lab.engine.own.checker.prepare import prepare
from reduction_lab.engine.teaching import starters

KERNELS = sorted(p for p in (Path(__file__).parents[1] / "cases").iterdir() if p.suffix in (".py", ".cu"))


def settings_of(kernel):
    settings = json.loads(kernel.with_suffix(".json").read_text(encoding="utf-8"))
    del settings["why"]
    return settings, settings.pop("expect"), settings.pop("line")


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_case(kernel, check):
    settings, kinds, lines = settings_of(kernel)
    report = check(kernel.read_bytes(), filename=kernel.name, **settings)
    assert report.trace.checked == "all"
    if kinds:
        assert set(kinds) <= {finding.kind for finding in report.findings}
        assert set(lines) & {finding.line for finding in report.findings}
    else:
        assert (report.findings, report.correct) == ((), True)
    assert any("Host code is never run" in note for note in report.notes)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_the_operation_and_the_answers_place_are_worked_out(kernel):
    settings, _, _ = settings_of(kernel)
    stated = settings.pop("op"), settings.pop("result")
    setup = prepare(kernel.read_text(encoding="utf-8"), **settings).call
    in_place = setup.arrays[setup.claim.answer.buffer].role == "input"
    place = "partials" if setup.claim.answer.kind == "partials" else "inplace" if in_place else "first"
    assert setup.problem.name == stated[0]
    assert place == stated[1] or setup.geometry.blocks == 1 and place == "first"


@pytest.mark.parametrize(
    ("title", "kinds"),
    [
        ("Numba: Single pass", set()),
        ("Numba: Mean of vectors", set()),
        ("Lesson: A pass that overwrites its own input", {"race-global"}),
        ("Lesson: An argmax that compares only values", {"wrong-result"}),
        ("Lesson: 256 threads, one +=", {"race-shared", "wrong-result"}),
    ],
)
def test_a_starter_behaves_as_where_it_came_from(title, kinds, check):
    starter = starters.starter(title)
    assert {finding.kind for finding in check(starter.source, **starter.settings).findings} == kinds


def test_every_cuda_starter_passes(check):
    for title in (title for title in starters.titles() if title.startswith("CUDA")):
        starter = starters.starter(title)
        assert check(starter.source, **starter.settings).exit_status == 0, title

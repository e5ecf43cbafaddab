import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.workshop import EXERCISES


def test_it_lists_the_exercises(command):
    assert [each["name"] for each in command("exercise", "--json").json["exercises"]] == list(EXERCISES)
    assert all(name in command("exercise").out for name in EXERCISES)


@pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")
def test_the_printed_starter_fails_and_the_printed_solution_passes(command, tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(command("exercise", "one-total").out)
    status, out, _ = command("exercise", "one-total", answer, "--backend", "model")
    line = answer.read_text().split("\n").index("        total[0] = shared[0]") + 1
    assert status == 1 and f"answer.py:{line}: race-global" in out and "Not yet" in out

    answer.write_text(command("exercise", "one-total", "--solution").out)
    marked = command("check", answer, "--exercise", "one-total", "--json", "--backend", "model")
    assert marked.status == 0 and marked.json["exercise"]["passed"]
    assert [trial["fault"] for trial in marked.json["exercise"]["trials"]] == [None] * 8


def test_edits_and_hints_need_no_compiler(command, no_compiler):
    assert "-math.inf" in command("exercise", "mend-the-max", "--edits").out
    assert "2. Adding 0" in command("exercise", "mend-the-max", "--hints").out
    status, out, _ = command("exercise", "mend-the-max", "--edit", "a")
    assert status == 1 and "The result is -1000" in out
    assert command("exercise", "mend-the-max", "--edit", "D").status == 0


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["exercise", "tree"], "Choose from finish-the-tree, "),
        (["exercise", "--hints"], "Say which exercise"),
        (["exercise", "one-total", "missing.py"], "missing.py"),
        (["check", __file__, "--exercise", "one-total", "--n", "5"], "Leave --n out"),
    ],
)
def test_refusals(command, words, says):
    status, out, err = command(*words)
    assert (status, out) == (2, "") and says in err

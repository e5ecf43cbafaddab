import re
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "cases"
RACY = CASES / "no-barrier-between-levels.cu"
RIGHT = CASES / "ok-last-block-adds.cu"


@pytest.fixture
def check(command):
    return lambda *arguments: command("check", *arguments, "--backend", "model", "--seconds", 120)


def test_a_finding_reads_like_a_compilers_message(check):
    status, out, _ = check(RACY, "--n", "2,000", "--block", 256, "--ptx")
    assert status == 1
    assert f"{RACY}:16: race-shared: " in out
    assert "bar.sync" in out and re.search(r"grid +8 +assumed", out)


def test_json_own_numbers_and_a_saved_run(check, tmp_path):
    (tmp_path / "numbers.txt").write_text("1.5\n2\n4\n")
    saved = tmp_path / "run.rltrace"
    outcome = check(RIGHT, "--input", tmp_path / "numbers.txt", "--block", 128, "--json", "--save", saved)
    assert outcome.status == 0 and saved.stat().st_size
    wanted = {"origin": "model", "result": 7.5, "correct": True, "checked": "all", "findings": []}
    assert outcome.json.items() >= wanted.items()


def test_a_sweep_reports_the_smallest_failure(check):
    outcome = check(CASES / "max-padded-with-zero.cu", "--n", 1024, "--block", 128, "--sweep", "--json")
    assert outcome.status == 1 and outcome.json["findings"]
    smallest = {"n": 1, "grid": 1, "data": "digits", "outcome": "wrong-result"}
    assert outcome.json["sweep"]["smallest_failure"] == smallest


def test_a_compile_error_names_the_file_and_line(check, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k(int* x) {\n  x[0] = y;\n}\n")
    status, out, err = check(tmp_path / "k.cu", "--n", 1, "--block", 1)
    assert (status, out) == (2, "")
    assert err.startswith(f'{tmp_path / "k.cu"}:2: error: identifier "y" is undefined')


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((CASES / "absent.cu", "--n", 1, "--block", 1), "Cannot read"),
        ((RACY, "--n", "many", "--block", 1), "whole number"),
        ((RACY, "--n", 1, "--block", "1,2,3,4"), "up to three"),
        ((RACY, "--n", 1, "--block", 1, "--arg", "total"), "NAME=VALUE"),
        ((RACY, "--n", 1, "--block", 1, "--kernel", "other"), "first_pass"),
        ((RACY, "--n", 1, "--block", 1, "--show-block", 5), "block"),
    ],
)
def test_a_refusal_is_one_message_and_status_2(check, arguments, words):
    status, out, err = check(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_json_steps_are_block_0s_wherever_the_fault_is(check):
    launch = CASES / "ragged-tail.py", "--n", 1000, "--block", 128
    assert None not in check(*launch, "--json").json["steps"][0]["shared"]
    assert check(*launch, "--json", "--show-block", 7).json["steps"][0]["shared"][104:] == [None] * 24
    assert "Block 7" in check(*launch).out

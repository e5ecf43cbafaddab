import json

import pytest

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.teaching.lessons import LESSONS


def test_the_list_names_every_lesson(command):
    status, out, _ = command("lesson")
    assert status == 0 and all(name in out for name in LESSONS)
    assert [each["name"] for each in command("lesson", "--json").json["lessons"]] == list(LESSONS)


def test_a_fault_exits_1_and_its_fix_0(command):
    fault = command("lesson", "short-shared-size", "--json", "--backend", "model")
    assert (fault.status, fault.json["correct"], fault.json["expected"]) == (1, False, 2016)
    assert fault.json["findings"][0]["kind"] == "oob-shared"
    fix = command("lesson", "short-shared-size", "--fixed", "--json", "--backend", "model")
    assert (fix.status, fix.json["result"], fix.json["findings"]) == (0, 2016, [])
    assert [step["stride"] for step in fix.json["steps"]] == [None, 32, 16, 8, 4, 2, 1, None]


def test_steps_are_of_the_first_block_unless_another_is_asked_for(command):
    words = "lesson", "in-place-second-pass", "--data", "arange", "--json", "--backend", "model"
    assert command(*words).json["steps"][0]["shared"] == list(range(8))
    assert command(*words, "--show-block", 1).json["steps"][0]["shared"] == list(range(8, 16))


def test_the_text_gives_the_cause_and_the_fix_its_difference(command):
    assert "race-global" in (out := command("lesson", "every-block-writes-cell-zero").out)
    assert "Shared memory belongs to one block" in out
    assert (
        "+        cuda.atomic.add(total" in command("lesson", "every-block-writes-cell-zero", "--fixed").out
    )


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["nope"], "racy-accumulator"),
        (["--fixed"], "needs a lesson's name"),
        (["unwritten-tail", "--block", "7"], "1024"),
        (["unwritten-tail", "--seed", "7"], "--schedule random"),
        (["unwritten-tail", "--record", "out.json"], "no other option"),
    ],
)
def test_a_refusal_is_one_message(command, words, hint):
    status, out, err = command("lesson", *words)
    assert (status, out) == (2, "") and hint in err and err.count("\n") == 1


def test_recording_without_a_gpu_keeps_the_old_file(command, tmp_path):
    if isinstance(gpu.find_device(), gpu.Device):
        pytest.skip("there is a GPU")
    (file := tmp_path / "recordings.json").write_text("old")
    assert command("lesson", "--record", file).status == 2
    assert file.read_text() == "old"


def test_recording_writes_the_file_and_says_what_it_saw(command, monkeypatch, tmp_path):
    runs = [
        {"key": "a faulty n=2 data=ones", "error": "illegal address", "histogram": []},
        {"key": "b faulty n=2 data=ones", "error": "", "histogram": [[[v, "nan", 0], 40] for v in range(5)]},
    ]
    monkeypatch.setattr("reduction_lab.engine.cli.lesson.record", lambda _: {"device": "Mock", "runs": runs})
    status, out, _ = command("lesson", "--record", tmp_path / "out.json")
    assert (status, json.loads((tmp_path / "out.json").read_text())["runs"]) == (0, runs)
    assert "illegal address" in out and "[2, NaN, … 3 values] × 40" in out and "2 more" in out

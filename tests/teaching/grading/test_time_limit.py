"""A task can limit a kernel's estimated time."""

from pathlib import Path

import pytest

SLOW = Path(__file__).parents[2] / "cases" / "slow"
TASK = 'op = "sum"\nn = [1000]\nblock = 256\ndata = ["whole"]\n'


def test_a_slow_kernel_fails_with_its_limit_and_a_fast_one_passes(command, tmp_path):
    (task := tmp_path / "task.toml").write_text(f"{TASK}most_us = 80\n")
    out = command("grade", task, SLOW / "grid-stride.cu", SLOW / "value-per-thread.cu", "--json").json
    fast, slow = out["submissions"]
    assert (fast["status"], slow["status"]) == ("passed", "failed")
    assert "too slow: about 120 µs" in slow["reason"] and "Atomics, on line 11" in slow["reason"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("most_us = 0", "above 0"),
        ("timed_n = 5", "Give that too"),
        ('most_us = 9\ntimed_n = "2^29"', "at most"),
    ],
)
def test_a_limit_that_makes_no_sense_is_refused(command, tmp_path, keys, words):
    (task := tmp_path / "task.toml").write_text(TASK + keys)
    status, _, err = command("grade", task, SLOW / "grid-stride.cu")
    assert status == 2 and words in err

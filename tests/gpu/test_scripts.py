"""What `exec` is held to with no GPU is what Numba does on one; and there, `exec` still uses the model."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1] / "own" / "programs" / "numba" / "project"


@pytest.mark.parametrize("file", ["features.py", "refusals.py"])
def test_numba_does_the_same_on_the_gpu(file, tmp_path):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    words = [sys.executable, "-m", "pytest", "-q", "--tb=short", file]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_exec_leaves_the_gpu_alone(command, tmp_path, monkeypatch):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    watchable = "not low_address"  # that test maps a part of a page, which `exec` calls incomplete
    assert command("exec", "-m", "pytest", "--", "features.py", "-k", watchable).status == 0
    raced = command("exec", "-m", "pytest", "--", "faults.py::test_race")
    assert raced.status == 1 and "race-shared" in raced.err

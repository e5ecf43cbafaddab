import pytest

from reduction_lab.engine.teaching.grading.task import Task
from reduction_lab.engine.teaching.grading.task_file import read_task


@pytest.fixture
def task_of(tmp_path):
    """From a task's lines, parted by semicolons, and the body of its reference."""

    def read(text, reference=""):
        (tmp_path / "right.py").write_text(f"import numpy as np\ndef reference(x): return {reference}\n")
        (tmp_path / "task.toml").write_text(text.replace("; ", "\n"), encoding="utf-8")
        return read_task(tmp_path / "task.toml", Task)

    return read

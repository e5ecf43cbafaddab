"""A problem is one file, and nothing else has to know its name."""

import numpy as np
import pytest

from reduction_lab.engine.core.problems import catalogue, problems
from reduction_lab.engine.core.problems.framing import Framing

PROBLEM = """
import numpy as np
from reduction_lab.engine.core.problems.problem import Problem, Solution

PROBLEM = Problem("span", "span", lambda rows: Solution(np.ptp(rows, axis=1)))
"""
KERNEL = """
__global__ void k(const int* x, int* out, int n) {
  int low = x[0], high = x[0];
  for (int i = 1; i < n; i++) { low = min(low, x[i]); high = max(high, x[i]); }
  *out = high - low;
}
"""


@pytest.fixture
def span(tmp_path, monkeypatch):
    (tmp_path / "span.py").write_text(PROBLEM)
    monkeypatch.setattr(catalogue, "__path__", [*catalogue.__path__, str(tmp_path)])
    problems.cache_clear()
    yield
    problems.cache_clear()


@pytest.mark.parametrize(("sign", "result", "status"), [("-", 8, 0), ("+", 10, 1)])
def test_check_holds_a_kernel_to_a_problem_added_in_one_file(span, command, tmp_path, sign, result, status):
    (tmp_path / "k.cu").write_text(KERNEL.replace("high - low", f"high {sign} low"))
    (tmp_path / "x.txt").write_text("4\n1\n9\n5\n")
    words = "--block 1 --op span --backend model --json".split()
    outcome = command("check", tmp_path / "k.cu", "--input", tmp_path / "x.txt", *words)
    assert (outcome.status, outcome.json["result"], outcome.json["expected"]) == (status, result, 8)


def test_a_histogram_of_bytes_takes_any_word():
    words = np.array([0xFF0000FF], np.uint32)
    expected = Framing().reference(problems()["byte-histogram"], [words]).expected
    assert (expected[0], expected[255], sum(expected)) == (2, 2, 4)

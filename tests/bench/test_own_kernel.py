"""Timing a user's kernel, and the problems beyond the sum. The GPU's clock is played by a stand-in."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine import bench, explore
from reduction_lab.engine.analysis.timings.contests import contest_table, contests
from reduction_lab.engine.analysis.timings.ladder import LADDER
from reduction_lab.engine.backends import gpu, model
from reduction_lab.engine.backends.model.schedule import Schedule
from reduction_lab.engine.bench import own_kernel, rivals, suite
from reduction_lab.engine.bench.check_and_time import WrongAnswer, input_of
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.trace.data import Origin
from reduction_lab.engine.figures.charts.contests import contests_figure, placing_figure
from reduction_lab.engine.own.checker.one_run import Run

CASES = Path(__file__).parents[1] / "cases"
TREE = """
__global__ void sum(const float *x, float *partials, int n) {
    __shared__ float s[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    s[t] = i < n ? x[i] : 0;
    for (int stride = 32; stride; stride /= 2) {
        __syncthreads();
        if (t < stride) s[t] += s[t + stride];
    }
    if (t == 0) partials[blockIdx.x] = s[0];
}"""


def took(case, us):
    fields = astuple(case)
    return bench.Measurement(*fields[:5], 4 * case.n, us, us - 0.1, us + 0.1, 5, 8.0, *fields[5:])


@pytest.fixture
def time_kernel(no_gpu, monkeypatch):
    """Each rung is 10 µs faster than the one before, from 90, and the user's kernel takes 65."""
    pytest.importorskip("numba_cuda")
    rungs = dict(zip(LADDER, range(90, 0, -10), strict=True))
    monkeypatch.setattr(own_kernel, "require_gpu", lambda: Origin("gpu", "Test card"))
    monkeypatch.setattr(own_kernel, "Run", lambda _, **options: Run("model", **options))
    monkeypatch.setattr(own_kernel, "installed_peers", list)
    monkeypatch.setattr(suite, "measure", lambda case: took(case, rungs.get(case.name, 66.0)))
    monkeypatch.setattr(
        gpu, "call", lambda _, case, plan, seconds: (took(case, 65), model.answer(plan, Schedule()))
    )
    return lambda source, **settings: own_kernel.time_kernel(source, max_n=4096, seconds=60, **settings)


def test_a_correct_kernel_is_timed_on_more_values_and_placed_between_two_rungs(time_kernel):
    placing = time_kernel(TREE, n=100, block=64)
    assert placing.summary.endswith("ahead of sequential, behind first-add.")
    assert {m.n for m in placing.contest.measurements} == {4096}
    assert "It leaves 64 partial results" in " ".join(placing.notes)
    drawn = [value for bars in placing_figure(placing).data if bars.name == "yours" for value in bars.x]
    assert drawn == [placing.yours.gb_per_s]


def test_a_kernel_that_fails_on_more_values_is_timed_on_its_own_and_says_so(time_kernel):
    placing = time_kernel(TREE.replace("i < n", "i < n && i < 999"), n=100, block=64)
    assert placing.yours.n == 100 and "with n = 4,096 its check ends in “Wrong”" in placing.notes[0]


def test_a_faulty_kernel_has_no_time(time_kernel):
    with pytest.raises(InputError, match="Only a correct kernel"):
        time_kernel(TREE.replace("__syncthreads();", ""), n=100, block=64)


def test_a_wrong_answer_in_a_timed_run_has_no_time(time_kernel, monkeypatch):
    monkeypatch.setattr(gpu, "call", lambda _, case, plan, seconds: (took(case, 65), 7.0))
    with pytest.raises(WrongAnswer):
        time_kernel(TREE, n=100, block=64)


def test_column_sums_are_placed_beside_column_sums(time_kernel):
    source = """
    __global__ void column_sums(const float *x, float *sums, int rows, int columns) {
        int column = blockIdx.x * blockDim.x + threadIdx.x;
        if (column >= columns) return;
        float total = 0;
        for (int row = 0; row < rows; row++) total += x[row * columns + column];
        sums[column] = total;
    }"""
    placing = time_kernel(source, n="5x64", block=32)
    assert [m.name for m in placing.others] == ["tuned-column-sum"]
    assert placing.contest.title == "Sum of each column, rows of 64"


def test_the_command_never_times_the_model(no_gpu, command):
    status, out, err = command("bench", str(CASES / "ok-shuffle-atomic.py"), "--n", "64", "--block", "32")
    assert (status, out) == (2, "") and "needs a GPU" in err
    assert "Give its FILE" in command("bench", "--block", "32")[2]


@pytest.mark.parametrize("problem", suite.PROBLEMS, ids=lambda problem: problem.op)
def test_the_benchmark_takes_what_the_kernels_compute_and_not_one_wrong_element(problem):
    columns = min(problem.columns, 50)
    cases = rivals.rivals(replace(problem, n=300, columns=columns), [])
    assert cases
    for case in cases:
        data = input_of(case)
        values = np.append(data.period[:-1], data.last).reshape(-1, columns or 300)
        plan = explore.plan(case.name, values.shape, case.block, data=values)
        result = np.array(model.answer(plan, Schedule()), float, ndmin=1)
        assert data.accepts(result, case.op), case.name
        result[-1] += 1 + abs(result[-1]) / 100
        assert not data.accepts(result, case.op), case.name


def test_every_problem_is_recorded_beside_pytorch_and_drawn_as_measured():
    results = bench.recording()
    shown = contests(results)
    assert len(shown) == len(suite.PROBLEMS) and all(row[-1] for row in contest_table(*shown).rows)
    drawn = [value for bars in contests_figure(results, shown).data for value in bars.x]
    assert sorted(drawn) == sorted(m.gb_per_s for m in results.by_problem)

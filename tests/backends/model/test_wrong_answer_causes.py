"""A lost tie, a stalled total and a cancelled square are named only where they explain the answer."""

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.own.checker.run import check

pytestmark = pytest.mark.skipif(not compiler_version(), reason="needs NVRTC")

LOOP = """__global__ void k(const float* x, float* out, int n) {
    float sum = 0, squares = 0;
    for (int i = 0; i < n; i++) { sum += x[i]; squares += x[i] * x[i]; }
    float mean = sum / n, spread = 0;
    for (int i = 0; i < n; i++) spread += (x[i] - mean) * (x[i] - mean);
    *out = ANSWER;
}"""
ARGMAX = """__global__ void k(const float* x, int* out, int rows, int columns) {
    const float* row = x + threadIdx.x * columns;
    int best = 0;
    for (int i = 1; i < columns; i++)
        if (row[i] TEST row[best]) best = i;
    out[threadIdx.x] = best;
}"""


def first_finding(source, **settings):
    finding = check(source, grid=1, backend="model", **settings).findings[0]
    return type(finding.hazard).__name__, finding


@pytest.mark.parametrize(
    ("answer", "data", "variety"),
    [
        ("squares / n - mean * mean", "offset", "Cancellation"),
        ("(squares - n * mean * mean) / n", "offset", "Cancellation"),
        ("(squares - n * mean * mean) / (n - 1)", [100 + k % 7 for k in range(20)], "WrongAnswerStored"),
        ("spread / (n - 1)", "offset", "WrongOperation"),
    ],
)
def test_a_variance_cancels_only_where_that_accounts_for_the_error(answer, data, variety):
    found, finding = first_finding(LOOP.replace("ANSWER", answer), n=20, block=1, op="variance", data=data)
    assert (found, finding.line) == (variety, 6)


def test_a_value_that_is_rounded_away_is_not_blamed_for_a_larger_error():
    found, _ = first_finding(LOOP.replace("ANSWER", "sum / 2"), block=1, op="sum", data=[2.0**24, 1, 1])
    assert found == "WrongOperation"


def test_a_tie_in_a_later_row_names_its_own_cells():
    rows = {"n": "2x4", "block": 2, "op": "argmax", "per": "row", "data": [[1, 9, 2, 3], [4, 7, 0, 7]]}
    found, finding = first_finding(ARGMAX.replace("TEST", ">="), **rows)
    assert (found, finding.line, finding.threads) == ("LostTie", 5, (1,))
    assert "x[5] and x[7] are both 7" in finding.what
    assert first_finding(ARGMAX.replace("TEST", "<"), **rows)[0] != "LostTie"


def test_an_exp_that_overflows_harmlessly_is_no_fault():
    sigmoid = (
        "__global__ void k(const float* x, float* y) { y[threadIdx.x] = 1 / (1 + expf(-x[threadIdx.x])); }"
    )
    assert not check(sigmoid, n=32, block=32, data="far-below", backend="model").findings

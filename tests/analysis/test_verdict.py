import json
import math
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reduction_lab.engine import run
from reduction_lab.engine.core.comparison import judge
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.problems.framing import Framing
from reduction_lab.engine.core.problems.reference import Reference


def summed(values, dtype, **options):
    return run(
        "sequential",
        data=np.array(values, dtype),
        n=len(values),
        block=4,
        dtype=dtype,
        backend="model",
        **options,
    )


@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, max_size=20))
def test_integer_references_are_exact(values):
    array = np.array(values, np.int64)
    assert Framing().reference(problems()["sum"], [array]).expected == sum(values)
    assert Framing().reference(problems()["dot"], [array, array]).expected == sum(v * v for v in values)


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=20))
def test_float_references_are_correctly_rounded(values):
    assert Framing().reference(problems()["sum"], [np.array(values)]).expected == float(
        sum(map(Fraction, values))
    )


def test_the_tolerance_grows_with_depth_up_to_its_cap():
    exact = Reference(1000.0, 1000.0)
    assert judge(1000.001, exact, "float32", depth=10).correct
    assert not judge(1000.001, exact, "float32", depth=2).correct
    lost = judge(900.0, exact, "float32", depth=10**7)
    assert not lost.correct and lost.precision_lost and "Precision was lost" in lost.note
    assert not judge(2**60 + 1, Reference(2**60, 2.0**60), "int64", depth=99).correct


def test_nan_is_explained_and_skipped_by_max():
    total = summed([1, math.nan, 3], "float32")
    assert total.correct and not total.findings and "NaN" in total.comparison.note
    assert json.loads(json.dumps(total.to_json(), allow_nan=False))["result"] == "nan"
    assert summed([1, math.nan, 3], "float32", op="max").result == 3


def test_overflow_is_the_cause_and_comes_first():
    report = summed([2**31 - 1, 1], "int32")
    assert [f.kind for f in report.findings] == ["overflow", "wrong-result"] and report.exit_status == 1
    assert "= 2,147,483,648, which 32 bits cannot hold" in report.findings[0].message
    assert [f.kind for f in summed([3e38, 3e38], "float32").findings] == ["overflow", "wrong-result"]


def test_a_total_that_wraps_and_wraps_back_is_no_fault():
    report = summed([2**31 - 1, -(2**31), 2**31 - 1, -(2**31)], "int32")
    assert report.result == -2 and not report.findings


def test_large_integers_are_strings_in_json():
    assert summed([2**60, 1], "int64").to_json()["result"] == str(2**60 + 1)

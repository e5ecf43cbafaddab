"""An answer that keeps its array behaves as the plain tuple does."""

import pickle

import numpy as np
import pytest

from reduction_lab.engine.core.comparison import judge
from reduction_lab.engine.core.problems.reference import Reference, vector

PAIRS = [
    (np.array([1, np.nan, np.inf, 3.5], "float32"), np.array([1, np.nan, np.inf, 3.5000001])),
    (np.array([1, 2, np.inf, -np.inf], "float16"), np.array([1.5, np.nan, 4, np.inf])),
    (np.array([5, -7, 2**31 - 1], "int32"), np.array([5, -7, 2**31], "int64")),
    (np.array([2**61 + 1, 0], "int64"), np.array([2**61, 0], "int64")),
    (np.array([2**64 - 1, 1], "uint64"), np.array([-1, 1], "int64")),
    (np.array([-(2**63), 1], "int64"), np.array([2**63 - 1, 1], "int64")),
    (np.array([1, 2, 3], "float32"), np.array([1.0, 2.0])),
]


@pytest.mark.parametrize(("got", "wanted"), PAIRS)
def test_it_is_judged_as_its_numbers_are(got, wanted):
    quick, plain = (
        judge(form(got), Reference(form(wanted), 10.0), got.dtype.name, 4)
        for form in (vector, lambda values: tuple(values.tolist()))
    )
    assert quick == plain and quick.wrong.tolist() == plain.wrong.tolist()


def test_it_is_pickled_as_its_array():
    values = np.arange(1000, dtype="int16")
    sent = pickle.dumps(vector(values))
    assert len(sent) < values.nbytes + 400 and pickle.loads(sent) == tuple(range(1000))

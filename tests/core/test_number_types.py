import numpy as np
import pytest

from reduction_lab.engine.core.number_types import NAMED, number_type


@pytest.mark.parametrize("name", [name for name in NAMED if name not in ("bool", "bfloat16")])
def test_the_table_agrees_with_numpy(name):
    number = number_type(np.dtype(name))
    limits = np.finfo(name) if number.is_float else np.iinfo(name)
    assert (number.lowest, number.highest, 8 * number.size) == (limits.min, limits.max, limits.bits)
    assert number.eps == getattr(limits, "eps", 0)

"""What `explore` refuses, and what it says."""

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.core.errors import InputError, LimitError


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"algorithm": "quick"}, "interleaved-divergent, interleaved-strided"),
        ({"algorithm": ["sequential"]}, "no algorithm"),
        *(({"n": n}, "from 1 to 268,435,456") for n in (0, -1, 2**28 + 1, 1.5, "64", True, 10**5000)),
        *(
            ({"block": block}, "2, 4, 8, 16, 32, 64, 128, 256, 512 or 1024")
            for block in (0, 1, 48, 2048, 64.0)
        ),
        ({"algorithm": "warp-shuffle", "block": 16}, "whole warps.*Choose 32, 64"),
        ({"dtype": "float8"}, "float32, float64, int32, int64"),
        ({"op": "dot"}, "sum, max or min"),
        ({"op": None}, "sum, max or min"),
        ({"op": "mean"}, "sum, max or min"),
        ({"algorithm": "column-mean", "op": "max"}, "Choose mean"),
        ({"algorithm": "argmax", "op": "min"}, "Choose argmax"),
        ({"algorithm": "softmax", "n": "2x3x4"}, "ROWSxCOLUMNS"),
        ({"algorithm": "softmax", "n": (0, 4)}, "from 1 to"),
        ({"algorithm": "row-sum", "n": (2**20, 2**9)}, "from 1 to 268,435,456"),
        ({"algorithm": "blelloch", "n": 2**22 + 1}, "limit is 4,194,304"),
        ({"algorithm": "row-sum", "n": "2x3", "data": [1, 2, 3]}, "your data has 3"),
        ({"algorithm": "histogram", "data": "signed"}, "none for the -"),
        ({"algorithm": "histogram", "data": [1.5]}, "none for the 1.5"),
        ({"algorithm": "histogram", "data": "arange", "n": 2**21}, "0 to 1,048,575"),
        ({"data": "arange", "n": 70_000, "dtype": "float16"}, "cannot hold the value 69999"),
        ({"data": [7e4], "dtype": "float16"}, "float16 cannot hold"),
        ({"algorithm": "column-mean", "n": 2**27}, "vectors of 4.*67,108,864"),
        ({"algorithm": "column-mean", "data": np.ones((2, 1025))}, "from 1 to 1,024"),
        ({"data": "primes"}, "digits, ones"),
        ({"data": "uniform", "dtype": "int32"}, "fractions"),
        ({"seed": -1}, "seed"),
        ({"data": np.array([])}, "at least one"),
        ({"data": None}, "at least one"),
        ({"data": ["a"]}, "real number"),
        ({"data": [1j]}, "real number"),
        ({"data": [[1, 2], [3]]}, "differ in length"),
        ({"data": [1, 2, 3], "n": 4}, "your data has 3"),
        ({"data": [1, 2.5], "dtype": "int32"}, "cannot hold the value 2.5"),
        ({"data": [np.nan], "dtype": "int64"}, "cannot hold the value nan"),
        ({"data": [2.0**63], "dtype": "int64"}, "cannot hold"),
        ({"data": [2**31], "dtype": "int32"}, "cannot hold the value 2147483648"),
        ({"data": [1e39]}, "float32 cannot hold"),
        ({"show_pass": 1}, "pass must be 0"),
        ({"n": 600, "block": 256, "show_block": 3}, "from 0 to 2"),
        ({"backend": "tpu"}, "auto, gpu"),
    ],
    ids=lambda value: value if isinstance(value, str) else "+".join(value),
)
def test_a_bad_setting_is_refused_with_the_allowed_values(options, words):
    with pytest.raises(InputError, match=words):
        explore.run(**{"backend": "model", **options})


def test_the_model_refuses_what_only_a_gpu_can_take():
    with pytest.raises(LimitError, match=r"2\^22"):
        explore.run(n=2**22 + 1, backend="model")


def test_a_list_or_a_table_of_ones_own_numbers_is_reduced_whole():
    assert explore.run(data=[1, 2, 4.5], backend="model").result == 7.5
    assert explore.run(data=np.arange(6).reshape(2, 3), dtype="int32", backend="model").result == 15


def test_the_default_block_covers_a_small_array_and_suits_the_algorithm():
    choices = ("sequential", 1), ("sequential", 50), ("sequential", 10**6), ("warp-shuffle", 5)
    assert [explore.plan(name, n).settings["block"] for name, n in choices] == [2, 64, 256, 32]

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reduction_lab.engine.figures.canvas.drawing import text_width
from reduction_lab.engine.figures.canvas.numbers import exact, fitted, result_text, side_by_side

NUMBERS = st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("number", "dtype", "text"),
    [
        (2016.0, "float64", "2016"),
        (float(np.float32(0.1)), "float32", "0.1"),
        (0.1 + 0.2, "float64", "0.30000000000000004"),
        (2**63 - 1, "int64", "9223372036854775807"),
        (1e-7, "float64", "1e-7"),
        (-math.inf, "float32", "-∞"),
        (math.nan, "float32", "NaN"),
        (None, "float32", "?"),
    ],
)
def test_exact_text(number, dtype, text):
    assert exact(number, dtype) == text


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_exact_text_reads_back_as_the_same_float32(number):
    assert np.float32(exact(number, "float32")) == np.float32(number)


@given(NUMBERS, st.integers(5, 200))
def test_a_fitted_number_fits_and_keeps_two_digits(number, width):
    text = fitted(number, width, 12)
    assert text_width(text, 12) <= width + 1e-6
    if text and abs(number) < 1e308:
        assert float(text) == pytest.approx(number, rel=0.05, abs=1e-322)


def test_a_number_is_shortened_only_as_far_as_it_must_be():
    assert [fitted(0.63696, width, 10) for width in (40, 30, 25, 15, 10)] == [
        "0.637",
        "0.637",
        "0.64",
        ".64",
        "",
    ]
    assert [fitted(123456789, width, 10) for width in (60, 45, 30)] == ["123456789", "1.235e8", "1.2e8"]
    assert fitted(2016, 15, 10) == ""


def test_results():
    assert result_text(90047.0) == "90,047"
    assert result_text(None) == "no answer"
    assert result_text((1.5, 2.0, 3.0, 4.0, 5.0)) == "[1.5, 2, 3, 4, … 5 values]"


@pytest.mark.parametrize(
    ("result", "expected", "texts"),
    [
        (9985.568359375, 9985.568028748035, ("9985.56836", "9985.56803")),
        (12.0, 32.62869852, ("12.000", "32.629")),
        (512.0, 768.0, ("512", "768")),
        (0.1 + 0.2, 0.3, ("0.30000000000000004", "0.3")),
        (math.nan, 1.5, ("NaN", "1.5")),
    ],
)
def test_a_result_and_its_reference_have_enough_digits_to_differ(result, expected, texts):
    assert side_by_side(result, expected, "float64") == texts

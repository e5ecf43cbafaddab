"""Ordinary tables: no row of data passes for a heading or a comment, and no heading or total for data."""

import pytest

from reduction_lab.engine.core.data.numbers.reader import read_numbers
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.core.text import text_of

SEPARATORS = pytest.mark.parametrize("separator", [",", ";", "\t"])


def read(text, column=None, separator=","):
    """`/` ends a row and `|` a cell."""
    return read_numbers(text.replace("/", "\n").replace("|", separator), "float64", column)


@SEPARATORS
@pytest.mark.parametrize(
    ("text", "column", "values", "note"),
    [
        ("colour|kg/#ff0000|1/blue|2/green|3", "kg", [1, 2, 3], "read as rows"),
        ("colour|kg/#f00|1/#0f0|2", None, [1, 2], "read as rows"),
        ("#f00|1/blue|2/#00f|3", None, [1, 2, 3], "read as rows"),
        ("#f00|1/#0f0|2", None, [1, 2], "read as rows"),
        ("rank|kg/#1|5/#2|6", None, [5, 6], "read as rows"),
        ("id|kg/1|5/#A2|6/3|7", "kg", [5, 6, 7], "read as rows"),
        ("id|kg/1|5/#2|6/3|7", "kg", [5, 7], "read as comments"),
        ("day|kg/2024-01-01|5/#2024-01-02|6/2024-01-03|7", None, [5, 7], "read as comments"),
        ("#rate|100/name|kg/a|5/b|6", None, [5, 6], "column 'kg'"),
        ("name|kg/a|5/# weighed in May, 2024/b|6", None, [5, 6], "read as comments"),
        ("name|2024/Ann|1/Bob|2", None, [1, 2], "column '2024'"),
        ("shop|2024/Ann|1/Bob|2", "2024", [1, 2], "column '2024'"),
        ("shop|2023|2024/Ann|1|2/Bob|3|4", "3", [2, 4], "column '2024'"),
        ("shop|2023|2024/Ann|1|2/Bob|3|4", "all", [1, 2, 3, 4], "row by row"),
        ("2023|2024/1|2/3|4", "2", [2, 4], "column '2024'"),
        ("id|2024/1|2/3|4", "2", [2, 4], "column '2024'"),
        ("|128|256/a|1|2/b|3|4", "2", [1, 3], "column '128'"),
        ("Ann|1990/Bob|1985", None, [1990, 1985], ""),
        ("name|kg/Ann|2024/Bob|2", None, [2024, 2], ""),
        ("2024/1/2", "2024", [1, 2], "heading '2024'"),
        ("2024/1/2", "1", [2024, 1, 2], ""),
        ("2024/100/5000", None, [2024, 100, 5000], "was counted"),
        ("id|2024 sales/1|2/3|4", "2", [2, 4], "column '2024 sales'"),
        ("shop|2024 sales/a|2/b|4", None, [2, 4], "column '2024 sales'"),
        ("1st try|2nd try/1|2/3|4", "2", [2, 4], "column '2nd try'"),
        ("name|5 km/a|20/b|30", None, [20, 30], "column '5 km'"),
        ("2024 sales/2/4", None, [2, 4], "heading '2024 sales'"),
        ("name|a|b/Ann|absent|1/Bob|2|3/Cy|4|5", "b", [1, 3, 5], ""),
        ("name|mass/|kg/Ann|1/Bob|2", None, [1, 2], "Lines 1 to 2"),
        ("time|speed/seconds|furlongs/1|2/3|4", "speed", [2, 4], "Lines 1 to 2"),
        ("Operator|Bob//shop|kg/a|1/b|2", None, [1, 2], "column 'kg'"),
        ("Operator|Bob/shop|kg/a|1/b|2", "kg", [1, 2], "column 'kg'"),
        ("Results, first try/shop|kg/a|1/b|2", None, [1, 2], "column 'kg'"),
        ("name|absent/Ann|1/Bob|2", None, [1, 2], "column 'absent'"),
        ("day|kg/15 Jan 2024|1/2. März 2024|2", None, [1, 2], "column 'kg'"),
        ("Report/mass/1/2", None, [1, 2], "Lines 1 to 2"),
        ("item|kg/rent|5/food|2/Source: a bank", None, [5, 2], "From line 4 on"),
        ("film|stars/Total Recall|4/Up|5", None, [4, 5], "'Total Recall', was counted"),
        ("rating|n/average|4/good|5/average|1/poor|2", None, [4, 5, 1, 2], ""),
    ],
)
def test_tables_that_are_read(text, column, values, note, separator):
    numbers = read(text, column, separator)
    assert numbers.values.tolist() == values
    assert note in numbers.note


@SEPARATORS
@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("name|score/Ann|absent/Bob|4/Cy|5", None, "Line 2: 'absent'"),
        ("name|score/Ann|absent/Bob|4/Cy|5", "score", "Line 2: 'absent'"),
        ("Marks//who|score/Ann|four/Al|five/Bob|4/Cy|5", "2", "Line 4: 'four'"),
        ("name|score//Ann|absent/Bob|4/Cy|5", None, "Line 3: 'absent'"),
        ("id|score/1|absent/2|4/3|5", "score", "Line 2: 'absent'"),
        ("a|b/absent|absent/2|4/3|5", "b", "Line 2: 'absent'"),
        ("name|score|note/Ann|four/Bob|4|ok/Cy|5|ok", None, "Line 2: 'four'"),
        ("score/four/4/5", None, "Line 2: 'four'"),
        ("Test score/Absent/4/5", None, "Line 2: 'Absent'"),
        ("name|kg/Ann|/Bob|2/Cy|3", "kg", "Line 2.*empty"),
        ("name|kg/Ann|/Al|/Bob|2", None, "Line 2.*empty"),
        ("name|kg|note/Ann||away/Bob|2|ok/Cy|3|ok", None, "Line 2.*empty"),
        ("name|a|b/Ann||/Bob|2|3/Cy|4|5", "all", "Line 2.*empty"),
        ("item|n/# of cats|3/dogs|4", None, "comment or a row"),
        ("shop|2024/Ann|1/Bob|2", None, "'2024' may be a heading"),
        ("name|128|256/Ann|1|2/Bob|3|4", "2", "'128' may be a heading"),
        ("2024/1/2", None, "'2024' may be a heading"),
        ("Ann|5 kg/Bob|6/Cy|7", None, "Line 1: '5 kg'"),
        ("item|amount/rent|500/food|200/Total|700/Source: a bank", None, "Line 4 is marked 'Total'"),
        ("item|amount/Total|700/rent|500/food|200", None, "Line 2 is marked"),
        ("item|n/a|1/b|2/Subtotal|3/c|4/d|5/e|6/f|7/g|8", "all", "'Subtotal'"),
        ("item|n/a|1/Total food|1/b|2/Total rent|2/c|3", None, "'Total food'"),
        ("item|n/a|1/b|2/TOTAL (EUR):|3", None, "TOTAL"),
        ("id|n/1|1/2|2/Total|3/As of May", "n", "'Total'"),
        ("item|n/a|1/b|3/Mean|2/Std|1", None, "'Mean'"),
        ("item|n/a|1/b|2/|3", None, "Line 4 alone has no label"),
    ],
)
def test_tables_that_are_refused(text, column, cause, separator):
    with pytest.raises(InputError, match=cause):
        read(text, column, separator)


@pytest.mark.parametrize("text", ["7", "1 2", "°C\n-39.22", "durée\n–4", "€\n12\n", "1\n" * 5000 + "é", ""])
def test_text_comes_back_from_every_encoding_however_short(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"):
        assert text_of(text.encode(encoding)) == text
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        assert text_of(f"\ufeff{text}".encode(encoding)) == text
        assert text_of(f"1\n{text}".encode(encoding)) == f"1\n{text}"

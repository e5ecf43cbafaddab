"""Own numbers: the clean file's values, or a message that names the cause."""

import contextlib
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine.core.data.counts import parse_count
from reduction_lab.engine.core.data.numbers import reader
from reduction_lab.engine.core.data.numbers.cells import Unclear
from reduction_lab.engine.core.data.numbers.reader import read_file, read_numbers
from reduction_lab.engine.core.errors import InputError, LabError, LimitError

CLEAN = [1.5, -2.25, 3.0, 1234.5]


def read(content, dtype="float64", **options):
    return read_numbers(content, dtype, **options).values.tolist()


def npy(array, **options):
    stream = io.BytesIO()
    np.save(stream, array, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-2.25\n3\n1234.5",
        "1.5 -2.25 3 1234.5",
        "1.5,-2.25,3,1234.5\n",
        "1.5, -2.25,\n3, 1234.5",
        "1.5,\n-2.25,\n3,\n1234.5,\n",
        "1.5,\t-2.25,\t3,\t1234.5",
        "1.5\t-2.25\t3\t1234.5",
        "1,5;-2,25;3;1234,5",
        "1,5; -2,25; 3; 1.234,5;",
        "1,5 -2,25 3,0 1234,5",
        "1,5;\n-2,25;\n3;\n1 234,5;\n",
        '"1,5"\n"-2,25"\n"3"\n"1234,5"',
        "Wert\n1,5\n-2,25\n3\n1234,5",
        "Messung vom 3. Mai\n\nLänge (m)\n1,5\n-2,25\n3\n1.234,5",
        "valeur\n1,5\n-2,25\n3\n1\u202f234,5",
        "value\n1.5\n-2.25\n3\n1,234.5",
        "\n\nvalue\r\n\r\n 1.5 \r\n−2.25\r\n\r\n+3\r\n1.2345E+03\r\n\x1a",
        "Results 2024\n1.5\n-2.25\n3\n1234.5",
        "Results, first try\n1.5\n-2.25\n3\n1234.5",
        "Results for May\n1.5,-2.25,3,1234.5",
        "value,1.5,-2.25,3,1234.5",
        "x: 1.5 -2.25 3 1234.5",
        "# made by savetxt\n1.5e+00\n-2.25e+00\n3.0e+00\n1.2345e+03\n",
        "```\n1.5\n-2.25\n3\n1234.5\n```",
        "name,value\na,1.5\nb,-2.25\n,\nc,3\nd,1234.5",
        'Report,,\n,,\nname,value,remark\n"a, b",1.5,"two\nlines"\nb,-2.25\nc,3,\nd,"1,234.5",x',
        "sep=;\nday;value\n01.02.2024;1,5\n02.02.2024;-2,25\n03.02.2024;3\n04.02.2024;1234,5",
        "time,value\n2024-01-01 12:00,1.5\n2024-01-02 12:00,-2.25\n2024-01-03 12:00,3\n2024-01-04,1234.5",
        ",0\n0,1.5\n1,-2.25\n2,3\n3,1234.5",
        '"","x"\n"1",1.5\n"2",-2.25\n"3",3\n"4",1234.5',
        "| name | value |\n|---|---|\n| a | 1.5 |\n| b | -2.25 |\n| c | 3 |\n| d | 1234.5 |",
        "1.5\u00a0-2.25\u00a03\u00a01234.5",
        "[ 1.5000e+00 -2.2500e+00\n  3.0000e+00  1.2345e+03]",
        "Out[3]: array([   1.5 ,   -2.25,    3.  , 1234.5 ], dtype=float32)",
        "x = np.array([[1.5], [-2.25], [3], [1234.5]])",
        "tensor([[1.5, -2.25, 3, 1234.5]], device='cuda:0')",
        "[np.float64(1.5), np.float64(-2.25), np.float64(3.0), np.float64(1234.5)]",
        "float x[4] = {1.5f, -2.25f, 3.f, 1234.5f};",
        "(1.5, -2.25, 3, 1234.5)",
        "my values:\n[1.5,-2.25,3,1234.5]",
    ],
)
def test_each_form_gives_the_clean_values(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    assert read("Größe\r\n1,5\r\n-2,25\r\n3\r\n1\u00a0234,5\r\n".encode(encoding)) == CLEAN
    assert read("1\n2\n3".encode(encoding)) == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("7", {}, [7]),
        ("100,200,300", {}, [100, 200, 300]),
        ("1.125\n2.375", {}, [1.125, 2.375]),
        ("1,2,3, 4,5", {}, [1, 2, 3, 4, 5]),
        ("id,value\n1,10\n2,20", {"column": "Value"}, [10, 20]),
        ("id,value\n1,10\n2,20", {"column": "1"}, [1, 2]),
        ("1,10\n2,20", {"column": "2"}, [10, 20]),
        ("1 2 3\n4 5", {"column": "all"}, [1, 2, 3, 4, 5]),
        ("name,a,b\nx,1,2\ny,3,4", {"column": "all"}, [1, 2, 3, 4]),
        ("a,b\n1,2\n3,\n5,", {"column": "b"}, [2]),
        ("# a b\n1 2\n3 4", {"column": "b"}, [2, 4]),
        ("t,speed\ns,m/s\n1,2\n3,4", {"column": "speed"}, [2, 4]),
        ("town,2023,2024\nx,1,2\ny,3,4", {"column": "2024"}, [2, 4]),
        ("[[1 2]\n [3 4]]", {"column": "2"}, [2, 4]),
        ("a;b\n1,234;0,5\n2,345;1", {"column": "a"}, [1.234, 2.345]),
        ("1,5\n2,5", {"decimal": "comma"}, [1.5, 2.5]),
        ("1,5", {"decimal": "point"}, [1, 5]),
        ("1,234\n2,345", {"decimal": "point"}, [1234, 2345]),
        ("1,000, 2,000", {"decimal": "point"}, [1000, 2000]),
        ("1,5, 2, 3,5", {"decimal": "comma"}, [1.5, 2, 3.5]),
        ("1.234;2.345", {"decimal": "comma"}, [1234, 2345]),
    ],
)
def test_choices(text, options, values):
    assert read(text, **options) == values


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("1,5", "decimal"),
        ("1,5\n2,5", "decimal"),
        ("1,5\n2\n3,25", "decimal"),
        ("1,000,000", "decimal"),
        ("1,000 2,000", "decimal"),
        ("1,2 3", "decimal"),
        ("My two columns\n1,10\n2,20", "decimal"),
        ("value\n1,234\n2,345", "decimal"),
        ("1.234;2.345", "decimal"),
        ("a,b\n1,2\n3,4", "column"),
        ("id,value\n1,5", "column"),
        ("id,weight\n1,5 kg\n2,6 kg", "column"),
        ("1 234\n2 345", "column"),
        ("[[1 2]\n [3 4]]", "column"),
    ],
)
def test_what_can_be_read_in_two_ways_is_asked(text, option):
    with pytest.raises(Unclear) as raised:
        read(text)
    assert raised.value.option == option


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no numbers"),
        ("[]", "no numbers"),
        ("hello\nworld", "no numbers"),
        ("1\n2\nabc\n4", "Line 3: 'abc' is not a number"),
        ("1 2 abc", "'abc' is not a number"),
        ("1O\n2\n3", "Line 1: '1O'"),
        ("$5\n6\n7", r"Line 1: '\$5'"),
        ("value\napprox. 5\n6", "Line 2: 'approx. 5'"),
        ("about 5,6,7", "'about 5'"),
        ("5%\n6%", "no unit"),
        ("2²\n3", "not a number"),
        ("(5)\n(6)", "not a number"),
        ("N/A\n2\n3", "Line 1.*missing value"),
        ("1\n#DIV/0!\n3", "Line 2.*missing value"),
        ("1,,3", "empty"),
        ("[1,,3]", "empty"),
        ("name,value\na,1\nb,\nc,3", "Line 3.*empty"),
        ("abc 1 2\n3 4 5", "Line 1 mixes"),
        ("name,value\na,1,5\nb,2,5", "Line 2 has 3 cells"),
        ("name,value\na,1\nb,2\nTotal,3", "Line 4 is marked 'Total'"),
        ("1,5;2.5", "different decimal marks"),
        ("1 000 2 000", "one number or two"),
        ("[  0   1   2 ... 997 998 999]", "left out"),
        ("array([0, 1, ..., 998, 999], shape=(1000,))", "left out"),
        ("[1, 2, 3", "never closed"),
        ("[[1, 2], [3, 4]", "cut off"),
        ('a,"b\n1,2', "quotation marks"),
        ("1\n" * 500 + "2 3\n", "Line 501 has 2 cells"),
        (b"PK\x03\x04....", "Excel workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        (npy(np.array([{}], object), allow_pickle=True), "pickle"),
        (npy(np.ones(2, complex)), "complex"),
        (npy(np.ones(9))[:-8], "promises 9 values"),
        (npy(np.ones(9))[:20], "header"),
        (npy(np.ones(0)), "no numbers"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "dtype", "cause"),
    [
        ("1 2.5", "int32", "'2.5' is not a whole number"),
        ("1.00000000000000001", "int64", "not a whole number"),
        ("1 nan", "int64", "not a whole number"),
        ("2147483648", "int32", "does not fit int32"),
        ("9223372036854775808", "int64", "does not fit int64"),
        ("1e99999", "int64", "does not fit int64"),
        ("1e39", "float32", "does not fit float32"),
        ("1e-50", "float32", "does not fit float32"),
        ("1e999", "float64", "does not fit float64"),
        (npy(np.array([1, 2**63], np.uint64)), "int64", "index 1 does not fit"),
        (npy(np.array([2.0**31], np.float32)), "int32", "does not fit"),
        (npy(np.array([0.5])), "int32", "not a whole number"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_values_that_the_type_cannot_hold(content, dtype, cause):
    with pytest.raises(InputError, match=cause):
        read(content, dtype)


def test_integers_stay_exact_and_rounding_is_told():
    assert read("9007199254740993.0 1e3 -9223372036854775808", "int64") == [2**53 + 1, 1000, -(2**63)]
    assert "'16777217' has more digits than float32" in read_numbers("1 16777217", "float32").note
    assert str(read("nan -inf 0e5")) == "[nan, -inf, 0.0]"


def test_the_note_says_how_it_was_read():
    note = read_numbers("Title\nname;value\na;1,5\nb;2", "float32").note
    assert note == "Read 2 numbers with decimal commas from column 'value'."
    assert read_numbers("Run 7\n1\n2", "int32").note == "Read 2 numbers, below the heading 'Run 7'."


def test_npy_of_any_layout():
    table = np.arange(6).reshape(3, 2)
    assert read(npy(np.asfortranarray(table).astype(">f4")), column="all") == [0, 1, 2, 3, 4, 5]
    assert read(npy(table), column="2") == [1, 3, 5]
    assert read(npy(table.reshape(1, 6))) == [0, 1, 2, 3, 4, 5]
    assert read(npy(np.array(True)), "int32") == [1]
    assert read_numbers(npy(np.arange(3, dtype="int64")), None).values.dtype == "int64"


def test_rows_as_vectors():
    for content in ("x,y\n1,2\n3,4", "[[1 2] [3 4]]", npy(np.array([[1, 2], [3, 4]]))):
        assert read_numbers(content, "int32", "all").vectors().tolist() == [[1, 2], [3, 4]]
    with pytest.raises(InputError, match="from 1 to 3 numbers"):
        read_numbers("1 2\n3\n4 5 6", "int32", "all").vectors()


def test_limits_and_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        read_file(tmp_path / "absent.csv", "float32")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**29)
    with pytest.raises(LimitError, match="256 MB"):
        read_file(tmp_path / "huge", "float32")
    monkeypatch.setattr(reader, "MOST_TEXT_CELLS", 10)
    monkeypatch.setattr(reader, "_SHORT", 10)
    with pytest.raises(LimitError, match="Save it as .npy"):
        read("1\n" * 2000)


@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=30), st.sampled_from([" ", "\n", ", ", "\t"])
)
def test_any_floats_come_back(values, separator):
    assert read(separator.join(map(repr, values))) == values
    with np.printoptions(floatmode="unique"):
        assert read(str(np.array(values))) == read(repr(np.array(values))) == values


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*'0123,,;.\n\n \t"[]()#-e|a', "000", "sep=", "nan"]), max_size=16).map("".join),
    st.sampled_from([None, "1", "2", "a", "all", ""]),
    st.sampled_from([None, "point", "comma"]),
    st.sampled_from(["int32", "float32"]),
)
def test_any_text_gives_numbers_or_a_message(text, column, decimal, dtype):
    try:
        values = read_numbers(text, dtype, column, decimal).values
    except LabError as error:
        assert error.message.endswith(".")
    else:
        assert values.size and values.ndim == 1 and values.dtype == dtype


@pytest.mark.parametrize(
    "text", ["1048576", "1,048,576", "1_048_576", "2^20", "2**20", "1<<20", "1.048576e6"]
)
def test_sizes_as_people_write_them(text):
    assert parse_count(text) == 2**20


@pytest.mark.parametrize("text", ["", "1,5", "20.000", "1.5e0", "2^999999", "ten", "9" * 5000])
def test_sizes_that_are_refused(text):
    with pytest.raises(InputError, match="not a whole number"):
        parse_count(text)


@pytest.mark.parametrize("filler", [" ", "\t", "\n", "1,", '"', "[", "-"])
@pytest.mark.parametrize("shape", ["{}x{}y\n1", "[1]{}x", "({}1", "1{}x"])
def test_long_runs_of_one_character_do_not_hang(filler, shape):
    with contextlib.suppress(LabError):
        assert set(read(shape.replace("{}", filler * 50_000))) == {1}

"""A text that is past a limit is refused before it is read, and no other text is."""

import pytest

from reduction_lab.engine.core.data.numbers.census import SLACK, Census
from reduction_lab.engine.core.data.numbers.reader import read_numbers

COUNT = 6000


@pytest.mark.parametrize(
    ("text", "column", "is_close"),
    [
        ("1.5\n" * COUNT, None, True),
        ("name,value\r\n" + "a,1.5\r\n" * COUNT, None, True),
        ("[" + "1.5, " * COUNT + "2]", None, True),
        ("1,5;" * COUNT + "2", None, True),
        (("  1.5" * 100 + "\n") * 60, "all", True),
        (("  1.5" * 100 + "\n") * 60, "2", False),
        ("a,b\n1,2\n" + ",2\n" * COUNT, "a", False),
        ("a,b\n1,2\n" + "1,\n" * COUNT, "b", False),
        ("# run 1\n" * COUNT + "1\n2\n", None, False),
    ],
    ids=range(9),
)
def test_the_quick_count_is_never_too_high(text, column, is_close):
    fewest, count = Census.of(text).fewest_numbers(column), len(read_numbers(text, None, column).values)
    assert fewest <= count and (not is_close or fewest >= count - SLACK - 200)


def test_a_file_past_the_models_limit_is_refused_before_it_is_read(command, tmp_path):
    (path := tmp_path / "long.txt").write_text("1\n" * (2**22 + 5000) + "not a number\n")
    outcome = command("run", "--input", path, "--backend", "model")
    assert outcome.status == 2 and "takes up to 4,194,304" in outcome.err

"""A choice is named for what was compared, and not for what a few of its numbers happen to fit."""

from pathlib import Path

import pytest

from reduction_lab.engine.own.checker import run as checker
from reduction_lab.tests.figures import truth

SOURCE = Path(__file__).with_name("choices.cu").read_text(encoding="utf-8")


def checked(kernel, n=32, block=32):
    report = checker.check(
        SOURCE, kernel=kernel, n=n, block=block, data="digits", backend="model", seconds=120
    )
    truth.check(report)
    return report


def levels(report):
    return [step.name for step in report.story.steps if step.stride]


def test_every_level_of_shuffles_keeps_the_larger_until_only_the_index_is_left():
    assert levels(checked("by_shuffles")) == ["keep larger"] * 4 + ["keep one"]


def test_the_index_never_leads():
    report = checked("into_shared", n=200, block=64)
    assert levels(report)[:5] == ["keep larger"] * 5
    assert not [step for step in report.story.steps if "larger of places" in step.caption]


def test_a_tree_of_indices_keeps_neither_the_larger_index_nor_the_smaller():
    assert set(levels(checked("of_indices"))) == {"keep one"}


def test_a_min_does_not_go_with_a_max():
    assert levels(checked("both_ends")) == ["merge"] * 5


@pytest.mark.parametrize(
    ("kernel", "count"), [("by_shuffles", 5 * 32), ("of_indices", 31), ("of_structs", 31)]
)
def test_breaking_a_tie_is_no_further_comparison(kernel, count):
    report = checked(kernel)
    assert (report.verdict, report.totals.comparisons, report.totals.depth) == ("correct", count, 5)


def test_a_key_of_a_value_and_its_index_is_no_wrong_max():
    report = checked("as_one_key")
    assert (report.verdict, report.findings) == ("unverified", ())
    assert f"becomes {report.result:,}." in report.story.steps[-1].caption and report.result > 2**63

import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.trace.data import Agreement, DeviceOutcome, Origin
from reduction_lab.engine.figures.canvas.source import highlighted, text_of
from reduction_lab.engine.figures.payload import player_payload
from reduction_lab.engine.figures.summary import panels
from reduction_lab.engine.figures.summary.result_panel import result_html

MARKUP = '<img src=x> &amp; "$x$"'


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def trace():
    return explore.run(n=100, block=32, data="uniform", backend="model").trace


def test_the_result_stands_beside_its_reference_error_and_origin(trace):
    text = Page(result_html(Report(replace(trace, origin=Origin("model", note="No GPU here."))))).text
    for wanted in (
        "Correct",
        f"{trace.result:.5f}"[:-1],
        "Reference",
        "Rounding error",
        "CPU model",
        "No GPU here.",
    ):
        assert wanted in text


@pytest.mark.parametrize(
    ("gpu", "wanted"),
    [
        (DeviceOutcome(agreement=Agreement(1200, 0)), "agree on all 1,200"),
        (DeviceOutcome(agreement=Agreement(1200, 3)), "differ in 3 of 1,200"),
        (DeviceOutcome(error="illegal address", device="H100"), "H100 reported: illegal address"),
    ],
)
def test_what_the_gpu_adds_is_shown(trace, gpu, wanted):
    assert wanted in Page(result_html(Report(replace(trace, gpu=gpu)))).text


def test_an_unfinished_check_never_reads_as_clean(trace):
    report = Report(replace(trace, checked="incomplete", unfinished="Out of time."))
    text = Page(result_html(report) + panels.findings_html(report)).text
    assert "Out of time." in text
    assert "No faults" not in text
    assert "Correct" not in text


def test_overflow_is_explained():
    report = explore.run(data=np.full(8, 2**30), dtype="int32", backend="model")
    assert report.findings[0].what in Page(panels.findings_html(report)).text


def test_users_text_stays_text(trace):
    report = Report(replace(trace, title=MARKUP, origin=Origin("gpu", MARKUP)), notes=(MARKUP,))
    for markup in (
        result_html(report),
        panels.counts_html({MARKUP: report}),
        panels.listing_html(f"x = 1  # {MARKUP}"),
        panels.difference_html("a", f"b; // {MARKUP}", "cuda", (MARKUP, "")),
    ):
        assert "img" not in Page(markup).tags
        assert MARKUP in Page(markup).text
    assert not set("<>$") & set(
        "".join(word[2] for word in player_payload([report])["runs"][0]["pieces"]["words"])
    )


def test_source_lines_keep_their_numbers():
    lines = highlighted('\n\nx = """a\nb"""\n\ty\n', "numba")
    assert [text_of(tokens) for tokens in lines] == ["", "", 'x = """a', 'b"""', "    y"]


def test_a_difference_marks_only_the_changed_lines():
    markup = panels.difference_html("a\nb\nc", "a\nB\nx\nc")
    assert (markup.count("rl-line removed"), markup.count("rl-line added")) == (1, 2)


@pytest.mark.parametrize("odd", ["", "\f", "\v", "\x85", "\u2028"])
def test_a_patch_marks_its_own_lines_whatever_stands_above_them(odd):
    before = f"// a{odd}b\none();\ntwo();\n"
    markup = panels.patch_html(before, before.replace("two", "three"), "cuda")
    marked = re.findall(r'rl-line (added|removed)" data-line="(\d)">(.*?)</div>', markup)
    assert [(mark, line, Page(code).text) for mark, line, code in marked] == [
        ("removed", "3", "two();"),
        ("added", "3", "three();"),
    ]
    assert panels.patch_html(before, before, "cuda") == ""

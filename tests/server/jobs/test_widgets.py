"""The pages' side of the room, and the widgets that hand it users' files."""

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab.engine import run
from reduction_lab.engine.core.trace.file import dumps


def opened(script):
    page = AppTest.from_function(script, default_timeout=60).run()
    assert not page.exception
    return page


def test_a_run_slow_enough_for_a_bar_ends_with_its_result_and_no_bar():
    def script():
        import streamlit as st

        from reduction_lab.pages.widgets.jobs import compute
        from reduction_lab.tests.server.jobs.errands import dawdle

        st.text(compute(dawdle, seconds=0.7))

    page = opened(script)
    assert page.text[0].value == "done" and not page.get("progress")


def test_a_refusal_is_shown_as_text_and_ends_the_page():
    def script():
        import streamlit as st

        from reduction_lab.engine.explore import run
        from reduction_lab.pages.widgets.jobs import compute

        compute(run, algorithm="![x](y)")
        st.text("not reached")

    page = opened(script)
    assert r"\!\[x\]\(y\)" in page.error[0].value and not page.text


def test_own_numbers_ask_what_is_unclear_and_keep_the_text():
    def script():
        import streamlit as st

        from reduction_lab.pages.widgets.numbers.entry import own_numbers

        st.text(own_numbers("float64"))

    page = opened(script)
    page.text_area[0].set_value("1,5\n2,25").run()
    assert page.text[0].value == "None" and "comma" in page.warning[0].value
    page.selectbox[0].select("comma").run()
    assert page.text[0].value == "[1.5  2.25]" and not page.warning

    page.text_area[0].set_value("a,b\n1,2\n3,4").run()
    assert page.selectbox[0].options == ["a", "b", "Every number, row by row"]
    assert page.selectbox[0].select("b").run().text[0].value == "[2. 4.]"

    page.text_area[0].set_value("1 2 x").run()
    assert "is not a number" in page.error[0].value and page.text_area[0].value == "1 2 x"
    page.file_uploader[0].set_value(("n.csv", "7;8,5".encode("utf-16"), "text/csv")).run()
    assert page.text[0].value == "[7.  8.5]" and "The file is used" in page.caption[0].value


@pytest.mark.parametrize(("keep", "words"), [(None, "Recording: CPU model"), (500, "damaged")])
def test_opening_a_saved_run(keep, words):
    def script():
        import streamlit as st

        from reduction_lab.pages.widgets.pictures.saved_runs import OpenedRun

        opened = OpenedRun()
        opened.uploader()
        if opened.report:
            st.text(opened.report.trace.origin.label)

    page = opened(script)
    content = dumps(run(backend="model").trace)[:keep]
    page.file_uploader[0].set_value(("a.rltrace", content, "application/octet-stream")).run()
    assert words in (page.text or page.error)[0].value

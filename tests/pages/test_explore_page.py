"""Links and bad settings on Explore and Compare, without a browser."""

import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

PAGES = Path(__file__).parents[2] / "pages"


def opened(page="explore", **link):
    app = AppTest.from_file(str(PAGES / f"{page}.py"), default_timeout=120)
    app.query_params.update(link)
    app.run()
    assert not app.exception
    return app


def words(messages):
    return " ".join(message.value for message in messages).replace("\\", "")


def result(app):
    return next(body for element in app.get("html") if "rl-result" in (body := element.proto.body))


@pytest.mark.parametrize(
    ("link", "wanted"),
    [
        ({"algorithm": "bogosort"}, "algorithm='bogosort'.*sequential"),
        ({"block": "48"}, "block='48'.*32, 64"),
        ({"dtype": "<b>half</b>"}, "float32, float64"),
        ({"seed": "-1"}, "from 0 to"),
        ({"step": "99"}, "steps 0 to 6"),
        ({"step": "²"}, "steps 0 to 6"),
        ({"show_block": "4"}, "from 0 to 3"),
        ({"view": "side"}, "view='side'.*tree or close-up"),
        ({"overlay": "tree"}, "overlay='tree'.*values, warps, banks or memory"),
        ({"blocks": "64"}, "no setting 'blocks'"),
    ],
)
def test_a_broken_link_names_its_fault_and_still_runs(link, wanted):
    app = opened(**link)
    assert re.search(wanted, words(app.warning))
    assert "Correct" in result(app)


@pytest.mark.parametrize(
    ("link", "wanted"),
    [
        ({"n": "0"}, "from 1 to"),
        ({"n": "many"}, "not a whole number"),
        ({"n": "2^40"}, "2^28"),
        ({"algorithm": "warp-shuffle", "block": "16"}, "32, 64"),
        ({"dtype": "int32", "data": "uniform"}, "cannot hold"),
    ],
)
def test_refused_settings_say_what_is_allowed_and_keep_the_controls(link, wanted):
    app = opened(**link)
    assert wanted in words(app.error)
    assert app.text_input(key="explore-n").value == link.get("n", "128")


def test_a_change_of_settings_goes_into_the_link_and_returns_to_the_first_block():
    app = opened(show_block="3", step="2")
    assert not app.warning
    app.text_input(key="explore-n").set_value("64").run()
    app.selectbox(key="explore-data").set_value("arange").run()
    assert {name: "".join(value) for name, value in app.query_params.items()} == {"n": "64", "data": "arange"}
    assert "<b>2016</b>" in result(app)


def test_the_view_and_the_overlay_stay_in_the_link():
    app = opened(view="close-up", overlay="banks", step="2")
    assert not app.warning
    app.text_input(key="explore-n").set_value("64").run()
    link = {name: "".join(value) for name, value in app.query_params.items()}
    assert link == {"n": "64", "view": "close-up", "overlay": "banks"}


def test_own_numbers_show_their_count_and_leave_the_other_settings_alone():
    app = opened(n="40", seed="7")
    app.selectbox(key="explore-data").set_value("own").run()
    app.text_area[0].set_value("1 2 3").run()
    app.selectbox(key="explore-op").set_value("max").run()
    assert {field.label: field.value for field in app.text_input} == {"Array size": "3", "Seed": ""}
    assert "<b>3</b>" in result(app)
    app.selectbox(key="explore-data").set_value("arange").run()
    assert (app.text_input(key="explore-n").value, app.number_input(key="explore-seed").value) == ("40", 7)


def test_an_algorithm_can_be_compared_with_itself():
    app = opened("compare", left="sequential", right="sequential")
    assert not app.error
    assert any("(again)" in element.proto.body for element in app.get("html"))


def test_going_back_in_the_browser_brings_back_the_settings():
    app = opened()
    app.text_input(key="explore-n").set_value("64").run()
    app.query_params.clear()
    app.run()
    assert app.text_input(key="explore-n").value == "128"


def test_an_untouched_size_follows_the_algorithm_and_a_typed_one_stays():
    def choose(name):
        app.selectbox(key="explore-algorithm").set_value(name).run()
        assert "Correct" in result(app)
        return app.text_input(key="explore-n").value

    app = opened(op="max")
    assert [choose(name) for name in ("softmax", "blelloch")] == ["4x32", "128"]
    app.text_input(key="explore-n").set_value("3x7").run()
    assert [choose(name) for name in ("row-sum", "sequential")] == ["3x7", "3x7"]
    assert app.selectbox(key="explore-op").value == "max"

"""Reading a picture in a browser: races, the magnifier, the counters, and a phone's screen."""

import re

import pytest
from playwright.sync_api import expect

from reduction_lab.engine import explore
from reduction_lab.engine.export import save
from reduction_lab.engine.teaching.lessons import lesson
from reduction_lab.tests.browser.test_explore import BADLY_PLACED, CELLS, at_step, choose, opened

PHONE = {"width": 390, "height": 844}
SMALLEST_TYPE = """() => Math.min(...[...document.querySelectorAll(".rl-picture .textpoint text")].map(
  (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


@pytest.fixture
def offline(page, tmp_path):
    def open_file(reports, on=page, **options):
        save(reports, tmp_path / "run.html", **options)
        on.goto((tmp_path / "run.html").as_uri())
        on.locator(".rl-player .textpoint").first.wait_for()
        return on

    return open_file


def label(page, words):
    return page.locator(".rl-player .textpoint text", has_text=re.compile(f"^{words}$"))


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell_of_map(page, line):
    """The first cell of the line of shared memory that begins with this index."""
    x, y = middle(label(page, line).last)
    return x + 15, y


def test_a_stale_read_is_in_the_picture_its_tooltip_and_the_saved_step(offline):
    page = offline(lesson("missing-barrier", n=16, block=16, schedule="one-at-a-time"), step=2)
    assert page.evaluate(CELLS, "stale") == ["8", "9", "0", "6"]
    page.mouse.move(middle(label(page, "17").first)[0], middle(label(page, "stale read").first)[1])
    expect(page.locator(".rl-tip")).to_contain_text(
        re.compile(r"cells\[4\] = 8.*reads the old value 8, not the 17 that thread 4 writes in step 1")
    )
    page.mouse.move(*middle(label(page, "12").first))
    expect(page.locator(".rl-tip")).to_contain_text("from cells[0] = 4 and cells[4] = 8 (stale)")
    with page.expect_download() as svg:
        page.get_by_role("button", name="Save SVG").click()
    assert "reads a stale 8" in svg.value.path().read_text(encoding="utf-8")


def test_the_count_of_inputs_agrees_with_their_list(offline):
    report = explore.run("grid-stride", n=5000, block=1024, backend="model")
    page = offline(report, step=len(report.story.steps) - 1)
    page.mouse.click(*middle(label(page, f"{report.trace.passes[0].partials[0]:.0f}").last))
    expect(page.locator(".rl-caption")).to_contain_text(
        "2,952 inputs: values[0…1023], values[2048…3071], and 904 that are not drawn."
    )


def test_the_magnifier_moves_and_zooms_by_pointer_and_by_keys(offline):
    report = explore.run(n=256, block=256, data="arange", backend="model")
    page = offline(report, step=1)
    assert {"shade1", "shade3"} <= {
        *page.evaluate("document.querySelector('.rl-plot').layout.shapes.map((s) => s.name)")
    }
    start, end = cell_of_map(page, "224"), cell_of_map(page, "96")
    page.mouse.click(*start)
    assert [each for each in page.evaluate(CELLS, "partner") if each.isdigit()] == [
        *map(str, range(224, 256))
    ]
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    assert {str(2 * i + 128) for i in range(96, 128)} <= {*page.evaluate(CELLS, "written")}
    assert page.evaluate(BADLY_PLACED) == []

    for keys, heading in ((",", "64…95"), ("+", "64…79"), (".", "80…95"), ("---", "32…159")):
        page.keyboard.type(keys)
        expect(label(page, rf"shared\[{heading}\] after step 1")).to_have_count(1)
        assert ("70 + 198" in page.evaluate(CELLS, "written")) == (keys == "+")
    page.keyboard.press("ArrowRight")
    expect(label(page, r"shared\[32…159\] after step 2")).to_have_count(1)
    page.get_by_role("button", name="Follow the step").click()
    expect(label(page, "by thread")).to_have_count(1)


def test_a_pair_on_a_phone_can_be_read_and_touched(browser, offline):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        reports = [
            explore.run(name, n=256, block=256, backend="model") for name in ("sequential", "up-sweep")
        ]
        page = offline(reports, context.new_page(), step=1)
        assert page.evaluate(SMALLEST_TYPE) >= 10 and page.evaluate(BADLY_PLACED) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        x, y = middle(label(page, "shared memory").first)
        page.touchscreen.tap(x, y + 40)
        expect(label(page, r"shared\[.*\] after step 1")).to_have_count(2)
        page.get_by_role("button", name="Zoom in").first.tap()
        page.touchscreen.tap(*middle(label(page, r"\d+ \+ \d+").first))
        expect(page.locator(".rl-tip").first).to_contain_text("Written in step 1")

        page.get_by_role("button", name="Details").tap()
        expect(page.locator(".rl-meanings p:visible")).to_have_count(6)
        expect(page.locator(".rl-meanings")).to_contain_text("32 banks", use_inner_text=True)
        expect(page.get_by_role("button", name="Next step")).to_be_in_viewport()
        for change in ("removed", "added"):
            assert page.locator(f".rl-difference .{change}").first.bounding_box()["width"] > 330


def test_compare_opens_readable_and_the_link_keeps_the_view_and_the_overlay(visit):
    page = opened(visit, "/compare")
    expect(page.locator(".rl-player")).to_have_attribute("data-overlay", "banks")
    expect(page.locator(".rl-player")).to_contain_text("both want bank 0")
    assert {*page.evaluate(CELLS, "conflict")} >= {f"b{bank}" for bank in range(32)}
    page.get_by_role("button", name="Values").click()
    expect(page.locator(".rl-player")).to_have_attribute("data-overlay", "values")
    page.get_by_role("button", name="Banks").click()
    page.get_by_role("button", name="Tree").click()
    expect(page).to_have_url(re.compile("view=tree.*overlay=banks|overlay=banks.*view=tree"))
    page.reload()
    expect(page.locator(".rl-player[data-view=tree][data-overlay=banks]")).to_be_visible()

    page.set_viewport_size(PHONE)
    page.wait_for_function(f"({SMALLEST_TYPE})() >= 10 && document.querySelector('.phone .textpoint')")


def test_arrow_keys_step_after_a_choice_from_a_menu(visit):
    page = opened(visit)
    choose(page, "Block size", "32")
    expect(page.get_by_label("Step into block 1 of pass 0")).to_be_visible()
    page.keyboard.press("ArrowRight")
    at_step(page, 1)
    speed = page.get_by_label("Speed")
    speed.focus()
    speed.select_option("2")
    page.keyboard.press("ArrowRight")
    at_step(page, 2)
    expect(speed).to_have_value("2")

"""The player on a bare page, with no Streamlit."""

import json
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.figures import assets
from reduction_lab.engine.figures.payload import player_payload
from reduction_lab.engine.figures.summary import panels

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def mount(page):
    page.set_content('<html style="color-scheme: light dark"><body><input id="field"></body></html>')
    page.add_style_tag(content=assets.style())
    page.add_script_tag(path=assets.plotly_path())
    page.add_script_tag(content=assets.script())

    def add(name, *reports, **options):
        payload = json.dumps(player_payload(reports, **options))
        page.evaluate(
            "([json, name]) => void ReductionLab.mount(document.body, JSON.parse(json), { name })",
            [payload, name],
        )
        return page.locator(f'[data-name="{name}"]')

    return add


def test_keys_reach_only_the_player_in_use_and_can_visit_its_cells(page, mount):
    report = explore.run(n=8, block=8, data="arange", backend="model")
    first, second = mount("first", report), mount("second", report, start=2)
    page.locator("#field").press("ArrowRight")
    second.focus()
    page.keyboard.press("ArrowRight")
    assert [player.get_attribute("data-step") for player in (first, second)] == ["0", "3"]

    page.keyboard.press("Shift+ArrowDown")
    expect(second.locator(".rl-tip")).to_contain_text("shared[0] = 28")
    page.keyboard.press("Enter")
    expect(second.locator(".rl-caption")).to_contain_text("8 inputs: values[0…7]")

    page.keyboard.press("Home")
    page.keyboard.press(" ")
    expect(second.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press(" ")
    expect(second.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.querySelector('.rl-plot').layout.paper_bgcolor === '#0f141c'")


def test_a_finding_is_marked_on_its_step_line_and_cell_and_text_stays_text(page, mount):
    trace = explore.run(data=np.full(8, 2**29), dtype="int32", backend="model").trace
    arrays = tuple(replace(array, name=f"{MARKUP}{i}") for i, array in enumerate(trace.arrays))
    report = Report(replace(trace, title=MARKUP, source=f"{trace.source}# {MARKUP}", arrays=arrays))
    finding = report.findings[0]
    player = mount("faulty", report, report)
    page.evaluate(
        "markup => document.body.insertAdjacentHTML('beforeend', markup)",
        panels.findings_html(report, "faulty"),
    )

    page.get_by_role("button", name="Show me").first.click()
    expect(player).to_have_attribute("data-step", str(finding.step))
    expect(player.locator(".rl-alarm").first).to_contain_text(finding.headline)
    expect(player.locator(".rl-line.lit.faulty").first).to_have_attribute("data-line", str(finding.line))
    assert "finding" in player.locator(".rl-plot").first.evaluate(
        "plot => plot.layout.shapes.map((s) => s.name)"
    )
    expect(player.locator(".rl-caption").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_counters_and_the_rest_of_the_legend_wait_until_they_are_asked_for_or_are_the_point(mount):
    player = mount("one", explore.run(n=32, backend="model"), counts=["barriers"])
    counters, used_up = player.locator(".rl-counts dt:visible"), player.get_by_text("no longer needed")
    expect(counters).to_have_text(["Barriers"])
    expect(used_up).to_have_count(0)
    player.get_by_role("button", name="Banks").click()
    expect(counters).to_have_count(2)
    expect(player.locator(".rl-meanings")).to_contain_text("32 banks", use_inner_text=True)
    player.get_by_role("button", name="Values").click()
    player.get_by_role("button", name="Details").click()
    expect(counters).to_have_count(6)
    expect(used_up).to_be_visible()


def test_the_lit_line_is_in_sight_at_every_step_of_a_player_that_was_mounted_hidden(page, mount):
    reports = [explore.run(name, n=64, backend="model") for name in ("sequential", "warp-shuffle")]
    page.evaluate("document.body.hidden = true")
    player = mount("pair", *reports)
    page.evaluate("document.body.hidden = false")
    for _ in reports[0].story.steps:
        for side in range(2):
            expect(player.locator(".rl-line.lit").nth(side)).to_be_in_viewport(ratio=0.9)
        player.get_by_role("button", name="Next step").click()


def test_a_compact_player_is_low_and_shows_its_lit_line(page, mount):
    page.evaluate("document.body.style.width = '610px'")
    player = mount("compact", explore.run(n=32, backend="model"), compact=True, start=1)
    expect(player.locator(".rl-lit-line")).to_contain_text("shared[t + stride]", use_inner_text=True)
    assert player.bounding_box()["height"] < 420


def test_on_a_phone_play_brings_the_picture_into_view(page, mount):
    page.set_viewport_size({"width": 390, "height": 720})
    page.evaluate("document.body.style.padding = '600px 0'")
    player = mount("phone", explore.run(backend="model"))
    player.get_by_role("button", name="Play", exact=True).click()
    for part in (".rl-picture", ".rl-lit-line"):
        expect(player.locator(part)).to_be_in_viewport(ratio=0.99)

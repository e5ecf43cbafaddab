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

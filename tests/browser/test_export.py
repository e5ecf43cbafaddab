"""Exported pages with the network blocked, and the Export dialog."""

import io
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation
from pypdf import PdfReader

from reduction_lab.engine import explore
from reduction_lab.engine.export import save
from reduction_lab.engine.export.offline import inline_html
from reduction_lab.engine.teaching import lessons


@pytest.fixture(scope="module")
def small():
    return explore.run(n=8, block=8, data="arange", backend="model")


def open_offline(page, path):
    page.context.set_offline(True)
    page.goto(path.as_uri())


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def from_dialog(page, choice, kind):
    dialog = page.get_by_role("dialog")
    dialog.get_by_text(choice, exact=True).click()
    return downloaded(page, dialog.get_by_role("button", name=f"Download {kind}"))


def test_the_offline_page_steps_plays_and_saves_with_no_network(page, small, tmp_path):
    save(small, tmp_path / "run.html", step=1)
    open_offline(page, tmp_path / "run.html")
    player, steps = page.locator(".rl-player"), small.story.steps
    twelve = player.locator(".rl-plot text").get_by_text("12", exact=True)
    expect(player.locator(".rl-caption")).to_contain_text(steps[1].caption)
    expect(twelve).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(player.locator(".rl-caption")).to_contain_text(steps[2].caption)
    expect(twelve).to_have_count(1)
    expect(player.locator(".rl-line.lit")).to_have_attribute("data-line", str(steps[2].line))
    _, png = downloaded(page, page.get_by_role("button", name="Save PNG"))
    assert Image.open(io.BytesIO(png)).width > 1500
    page.get_by_role("button", name="Play").click()
    expect(player).to_have_attribute("data-step", str(len(steps) - 1))
    expect(page.locator(".rl-overview")).to_contain_text("28")


def test_a_notebook_holds_several_players_that_step_apart(page, small, tmp_path):
    fault = lessons.lesson("unwritten-tail", backend="model")
    (tmp_path / "notebook.html").write_text(inline_html(small) + inline_html(fault), encoding="utf-8-sig")
    open_offline(page, tmp_path / "notebook.html")
    first, second = (page.frame_locator("iframe").nth(index) for index in (0, 1))
    for _ in range(2):
        first.get_by_role("button", name="Next step").click()
    expect(first.locator(".rl-plot text").get_by_text("12", exact=True)).to_have_count(1)
    expect(second.locator(".rl-player")).to_have_attribute("data-step", str(fault.findings[0].step))
    expect(second.locator(".rl-finding").first).to_contain_text(fault.findings[0].headline)
    expect(page.locator("pre").first).to_be_hidden()
    assert all(frame.evaluate("document.body.offsetHeight <= innerHeight") for frame in page.frames[1:])
    _, svg = downloaded(page, first.get_by_role("button", name="Save SVG"))
    assert {"12", "CPU model"} <= set(ElementTree.fromstring(svg).itertext())


def test_the_dialog_exports_the_step_that_the_player_shows(visit, small):
    page = visit("/?n=8&block=8&data=arange&step=1")
    page.get_by_role("button", name="Next step").click()
    page.get_by_role("button", name="Export").first.click()
    name, svg = from_dialog(page, "SVG", "SVG")
    assert name == "sequential-addressing-step-2.svg"
    assert small.story.steps[2].caption in ElementTree.fromstring(svg).itertext()
    _, deck = from_dialog(page, "PowerPoint", "PPTX")
    assert len(Presentation(io.BytesIO(deck)).slides) == len(small.story.steps)
    page.keyboard.press("Escape")
    expect(page.locator(".rl-player")).to_have_attribute("data-step", "2")


def test_a_chart_exports_as_vectors_and_as_an_offline_page(visit, tmp_path):
    page = visit("/speed")
    page.get_by_role("button", name="Export").first.click()
    _, pdf = from_dialog(page, "PDF", "PDF")
    (sheet,) = PdfReader(io.BytesIO(pdf)).pages
    assert not sheet.images
    assert all(words in sheet.extract_text() for words in ("The ladder", "Recording", "sequential", "GB/s"))
    (tmp_path / "chart.html").write_bytes(from_dialog(page, "Offline HTML", "HTML")[1])
    open_offline(page, tmp_path / "chart.html")
    expect(page.locator(".gtitle")).to_contain_text("The ladder")

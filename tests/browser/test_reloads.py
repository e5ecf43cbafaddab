"""What outlives a reload, and what an earlier release left in the browser."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from reduction_lab.tests.browser.own_page import RACY, editor_of, field

STORAGE = json.loads((Path(__file__).parents[1] / "fixtures/browser-storage-0.1.json").read_text("utf-8"))
"""The local storage that release 0.1.0 left after a check, two predictions and an exercise."""


def reload_when_saved(page):
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    expect(page.locator(".st-key-numbers-entry")).to_have_attribute("data-saved", "true")
    page.reload()


def test_typed_and_uploaded_numbers_outlive_a_reload(visit):
    page = visit("/?data=own")
    result = page.locator(".rl-result").first
    page.get_by_role("textbox", name="Type or paste numbers").fill("5 6")  # and the field is never left
    reload_when_saved(page)
    expect(result).to_contain_text("Result 11")

    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,20\n2,30\n3,40\n"}
    page.get_by_test_id("stExpander").locator("input[type=file]").set_input_files(table)
    page.get_by_role("combobox", name="Column").click()
    page.get_by_role("option", name="b", exact=True).click()
    expect(result).to_contain_text("Result 90")
    reload_when_saved(page)
    expect(result).to_contain_text("Result 90")

    page.get_by_role("button", name="Remove t.csv").click()
    expect(result).to_contain_text("Result 11")
    reload_when_saved(page)
    expect(result).to_contain_text("Result 11")
    expect(page.get_by_text("t.csv")).to_have_count(0)


def test_the_workshop_keeps_its_step(visit):
    page = visit("/workshop?stop=tree&show=watch")
    player = page.locator(".ws-player .rl-player")
    player.wait_for()
    for _ in range(2):
        page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("step=2"))
    page.reload()
    expect(player).to_have_attribute("data-step", "2")
    page.get_by_role("button", name="Reveal the answer").click()
    expect(page).to_have_url(re.compile("show=answer$"))


def test_drafts_and_answers_of_the_first_release_open(visit, page):
    page.add_init_script(f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(STORAGE)})")
    visit("/workshop?stop=missing-barrier&show=answer")
    expect(page.locator(".ws-answer")).to_contain_text("You predicted it")
    page.get_by_role("button", name="One total from many blocks").click()
    expect(page.locator(".rl-editor textarea")).to_have_value("# my second answer\n")
    expect(page.locator(".ws-hint")).to_have_count(1)
    page.get_by_role("button", name="Bring back my code").click()
    expect(page.locator(".rl-editor textarea")).to_have_value("# my answer\n")

    visit("/your_kernel")
    expect(editor_of(page)).to_have_value(RACY)
    expect(field(page, "n")).to_have_value("600")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")

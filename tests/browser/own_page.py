"""What a reader does on the page Your kernel."""

from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

CASES = Path(__file__).parents[1] / "cases"
RACY = (CASES / "no-barrier-between-levels.cu").read_text(encoding="utf-8")
PROGRAM = (CASES / "whole-program.cu").read_text(encoding="utf-8").replace("20000", "600")


def editor_of(page):
    return page.get_by_role("textbox", name="Your kernel")


def row(page, name):
    """A setting's row in the table of the call."""
    return page.locator(f'.rl-call-row[data-setting="fields-{name}"]')


def field(page, name):
    return row(page, name).locator("input, select")


def give(page, **settings):
    """Types settings into the table, unfolding it if need be."""
    more = page.get_by_role("button", name="More settings")
    if more.get_attribute("aria-expanded") == "false":
        more.click()
    for name, value in settings.items():
        field(page, name).fill(str(value))
        field(page, name).blur()
        expect(row(page, name)).to_contain_text("given by you")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose_example(page, title):
    page.get_by_role("combobox", name="Start from an example").fill(title)
    page.get_by_role("option", name=title).first.click()
    expect(page.locator(".rl-draft-bar > b")).to_contain_text(title)


def upload(page, files):
    page.get_by_role("button", name="Open files").click()
    page.locator('input[type="file"]').set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.locator(".st-key-own-page")).to_contain_text(next(iter(files)))
    page.keyboard.press("Escape")


def drafts(page):
    """Opens the menu, and gives its rows."""
    page.get_by_role("button", name="Drafts").click()
    return page.locator(".rl-drafts-list > div")

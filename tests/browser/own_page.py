"""What a reader does on the page Your kernel."""

from pathlib import Path

import pytest

from reduction_lab.engine.core.wording import LABELS

expect = pytest.importorskip("playwright.sync_api").expect

CASES = Path(__file__).parents[1] / "cases"
RACY = (CASES / "no-barrier-between-levels.cu").read_text(encoding="utf-8")
PROGRAM = (CASES / "whole-program.cu").read_text(encoding="utf-8").replace("20000", "600")


def editor_of(page):
    return page.get_by_role("textbox", name="Your kernel")


def field(page, name):
    """Streamlit holds on to a replaced control, unseen, until the run ends."""
    return page.locator(f".st-key-own-field-{name} > :not([data-retained])").get_by_label(
        LABELS[name], exact=True
    )


def used(page, name):
    """What an empty field shows."""
    return page.locator(f".st-key-own-field-{name} .rl-used")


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

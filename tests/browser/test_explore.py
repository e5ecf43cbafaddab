"""Explore and Compare in a real browser."""

import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from reduction_lab.engine import explore
from reduction_lab.engine.core.trace.file import save

CELLS = """ink => {
  const plot = document.querySelector(".rl-player .rl-plot");
  const shape = plot.layout.shapes.findIndex((each) => each.name === ink);
  const path = plot.querySelector(`path[data-index="${shape}"]`);
  const toPath = path.getScreenCTM().inverse();
  return [...plot.querySelectorAll(".textpoint text")].filter((text) => {
    const { x, y, width, height } = text.getBoundingClientRect();
    return path.isPointInFill(new DOMPoint(x + width / 2, y + height / 2).matrixTransform(toPath));
  }).map((text) => text.textContent);
}"""

TRAVELLERS = """button => {
  button.focus();
  button.click();
  return [...document.querySelectorAll(".rl-token")].map((token) => token.textContent);
}"""

BADLY_PLACED = """() => [...document.querySelectorAll(".rl-picture")].flatMap((picture) => {
  const frame = picture.getBoundingClientRect();
  const texts = [...picture.querySelectorAll(".textpoint text")].map((text) => {
    const { left, right, top, bottom, height } = text.getBoundingClientRect();
    return { words: text.textContent, left, right, top: top + height / 6, bottom: bottom - height / 6 };
  });
  const outside = (a) =>
    a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom;
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return texts.filter((a) => outside(a) || texts.some((b) => a !== b && overlap(a, b))).map((a) => a.words);
})"""


def opened(visit, path="/"):
    page = visit(path)
    page.locator(".rl-player .textpoint").first.wait_for()
    return page


def choose(page, label, option):
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.get_by_role("combobox", name=label).scroll_into_view_if_needed()
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def at_step(page, step):
    expect(page.locator(".rl-player")).to_have_attribute("data-step", str(step))


def test_change_the_settings_then_play_step_and_read_the_cells(visit):
    page = opened(visit)
    expect(page.locator(".rl-result")).to_contain_text("Correct")
    for part in (".rl-result", ".rl-player", ".rl-line.lit"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    size = page.get_by_role("textbox", name="Array size")
    size.fill("16")
    size.press("Enter")
    choose(page, "Block size", "16")
    expect(page.get_by_role("combobox", name="Data")).to_have_count(0)
    page.get_by_role("button", name="More settings").click()
    choose(page, "Data", "0, 1, 2, ... n-1")
    size.click()
    expect(page.locator(".st-key-changed-settings")).to_have_text("0, 1, 2, ... n-1")
    expect(page.locator(".rl-result")).to_contain_text("Result 120")
    expect(page.locator(".rl-player .textpoint", has_text=re.compile("^15$"))).to_have_count(4)
    size.press("ArrowRight")
    at_step(page, 0)

    assert page.get_by_role("button", name="Next step").evaluate(TRAVELLERS)[:2] == ["0", "8"]
    assert page.evaluate(CELLS, "written") == [str(8 + 2 * i) for i in range(8)]
    assert page.evaluate(CELLS, "partner") == [str(i) for i in range(8, 16)]
    expect(page.locator(".rl-line.lit")).to_contain_text("shared[t + stride]")
    page.keyboard.press("ArrowRight")
    assert page.evaluate(CELLS, "written") == ["24", "28", "32", "36"]
    expect(page.locator(".rl-caption")).to_contain_text("Stride 4")
    expect(page).to_have_url(re.compile(r"n=16.*step=2"))

    page.reload()
    at_step(page, 2)
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play", exact=True).click()
    at_step(page, 5)
    assert page.evaluate(CELLS, "written") == ["120"]
    page.keyboard.press("PageUp")
    at_step(page, 4)
    page.get_by_role("slider", name="Step").fill("1")
    at_step(page, 1)


def test_point_at_a_cell_save_the_step_and_present_it(visit, tmp_path):
    page = opened(visit, "/?n=16&block=16&data=arange&step=2")
    cell = page.locator(".rl-player .textpoint text", has_text=re.compile("^28$")).bounding_box()
    page.mouse.click(cell["x"] + cell["width"] / 2, cell["y"] + cell["height"] / 2)
    expect(page.locator(".rl-tip")).to_contain_text(re.compile(r"shared\[1\] = 28.*bank 1.*thread 1, warp 0"))
    expect(page.locator(".rl-caption")).to_contain_text(
        "4 inputs: values[1], values[5], values[9], values[13]"
    )
    assert page.locator(".rl-inputs").get_attribute("d").count("M") == 4 + 1

    with page.expect_download() as png:
        page.get_by_role("button", name="Save PNG").click()
    assert png.value.suggested_filename == "sequential-addressing-step-2.png"
    picture = np.asarray(Image.open(png.value.path()).convert("RGB"))
    assert picture.shape[1] > 1600
    assert (picture == (0x1D, 0x5F, 0xD1)).all(axis=2).sum() > 500
    assert (picture == (0x06, 0x7A, 0x5B)).all(axis=2)[:600].sum() > 500  # outlines of the inputs
    with page.expect_download() as svg:
        page.get_by_role("button", name="Save SVG").click()
    drawing = svg.value.path().read_text(encoding="utf-8")
    assert all(text in drawing for text in ("Sequential addressing", "written", ">28<", "no longer needed"))
    assert "is made of 4 inputs" in drawing and "float32" not in drawing

    before = page.locator(".rl-player .rl-picture").bounding_box()["width"]
    page.keyboard.press("f")
    assert page.locator(".rl-player .rl-picture").bounding_box()["width"] > 1.25 * before
    page.keyboard.press("PageDown")
    at_step(page, 3)
    page.keyboard.press("Escape")
    expect(page.locator(".rl-player.presenting")).to_have_count(0)


def test_step_into_another_block_and_pass_in_the_dark(visit, page):
    page.emulate_media(color_scheme="dark", reduced_motion="reduce")
    opened(visit, "/?n=20000&block=128&data=uniform&step=1")
    assert page.evaluate("document.querySelector('.rl-plot').layout.paper_bgcolor") == "#0f141c"
    expect(page.locator(".rl-player")).to_be_in_viewport(ratio=1)
    page.keyboard.press("ArrowRight")
    assert page.locator(".rl-token").count() == 0
    assert page.evaluate(BADLY_PLACED) == []

    page.get_by_role("button", name="Step into block 156 of pass 0").click()
    expect(page.locator(".rl-counts-key")).to_contain_text("Block 156, one of 157 in pass 0")
    expect(page.locator(".rl-player .rl-picture")).to_be_in_viewport()
    choose(page, "Pass", "1")
    expect(page.locator(".rl-counts-key")).to_contain_text("Block 0, one of 2 in pass 1")
    expect(page).to_have_url(re.compile("show_pass=1"))


def test_own_long_numbers_and_a_saved_run(visit, tmp_path):
    page = visit("/?data=own&dtype=int64&block=64")
    numbers = [-(10**17) - 7919 * i for i in range(64)]
    page.get_by_role("textbox", name="Type or paste numbers").fill(" ".join(map(str, numbers)))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".rl-result")).to_contain_text(f"Result {sum(numbers):,}")
    page.get_by_role("button", name="Next step").click()
    assert str(numbers[0] + numbers[32]) in page.evaluate(CELLS, "written")
    assert page.evaluate(BADLY_PLACED) == []

    save(explore.run(n=8, data="arange", backend="model").trace, tmp_path / "run.rltrace")
    page.get_by_role("button", name="Saved runs").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(tmp_path / "run.rltrace")
    expect(page.locator(".rl-result")).to_contain_text([re.compile("Result 28.*Recording")])
    expect(page.locator(".rl-result")).to_have_count(1)


def test_two_algorithms_step_together(visit):
    page = opened(visit, "/compare?left=interleaved-strided&right=sequential&n=256&block=256&step=2")
    expect(page.locator(".rl-lit-line").first).to_be_in_viewport(ratio=1)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".rl-caption")).to_contain_text(["Stride 4", "Stride 32"])
    expect(page.get_by_role("button", name="Details")).to_have_attribute("aria-pressed", "false")
    ways = page.locator(".rl-counts div", has_text="Bank conflict ways").locator("b")
    expect(ways).to_have_text(["8", "1"])
    page.get_by_role("button", name="Banks").click()
    expect(page.locator(".rl-player")).to_have_attribute("data-overlay", "banks")
    expect(ways.first).to_be_visible()
    marks = page.evaluate(CELLS, "conflict")
    assert [text.lstrip("×") for text in marks if not text.startswith("b")] == ["8"] * 4
    assert {"b0", "b8"} <= set(marks)
    assert page.evaluate(BADLY_PLACED) == []
    expect(page.locator(".rl-difference .added").first).to_contain_text("sequential")
    expect(page.locator(".rl-times")).to_be_attached()
    with page.expect_download() as png:
        page.get_by_role("button", name="Save PNG").click()
    width, height = Image.open(png.value.path()).size
    assert width > 2 * height

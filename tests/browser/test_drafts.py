"""Nothing that is typed on Your kernel is lost, and nothing typed for one kernel is used for another."""

from reduction_lab.tests.browser.own_page import (
    PROGRAM,
    RACY,
    choose_example,
    drafts,
    editor_of,
    expect,
    field,
    give,
    press,
    upload,
)
from reduction_lab.tests.browser.serving import APP, served

REPLACE_IN_TURN = """async (area, texts) => {
    for (const text of texts) {
        area.focus();
        area.select();
        area.dispatchEvent(new InputEvent("beforeinput", { bubbles: true }));
        document.execCommand("insertText", false, text);
        await new Promise((resume) => setTimeout(resume, 2));
    }
}"""
FILL_STORAGE = """() => {
    for (let n = 2 ** 23; n >= 1; n /= 2) try { localStorage.setItem(n, "x".repeat(n)) } catch {}
}"""


def paste_with_launch(page):
    editor_of(page).fill(RACY)
    give(page, n=600, block=256)


def expect_the_paste(page, text=RACY):
    expect(editor_of(page)).to_have_value(text)
    expect(field(page, "n")).to_have_value("600")
    expect(field(page, "block")).to_have_value("256")


def test_typing_outlives_the_back_button_and_the_tab(visit, server):
    page = visit("/clinic")
    page.get_by_role("link", name="Your kernel").click()
    paste_with_launch(page)
    editor_of(page).press("Control+End")
    page.keyboard.type("// mine")
    for typed_last in (editor_of(page), field(page, "expect")):
        typed_last.press_sequentially("3")  # and never left, so the server has not heard of it
        page.go_back()
        expect(page.get_by_role("heading", name="Possible causes")).to_be_visible()
        page.locator('[data-test-script-state="notRunning"]').wait_for()
        page.go_forward()
        expect_the_paste(page, RACY + "// mine3")
    expect(field(page, "expect")).to_have_value("3")

    other = page.context.new_page()
    page.close()
    other.goto(f"{server}/your_kernel")
    expect_the_paste(other, RACY + "// mine3")


def test_a_paste_outlives_two_examples_and_a_reload(visit):
    page = visit("/your_kernel")
    paste_with_launch(page)
    choose_example(page, "Numba: Sequential")
    choose_example(page, "Numba: First add")
    press(page, "Bring back my code")
    expect_the_paste(page)
    expect(field(page, "op")).to_have_value("")

    choose_example(page, "Numba: Sequential")
    page.reload()
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")
    rows = drafts(page)
    expect(rows).to_have_count(1)  # an untouched example is no draft
    expect(rows).to_contain_text("Inputs (n) 600 · Threads per block 256")
    rows.get_by_role("button").first.click()
    expect_the_paste(page)


def test_check_after_a_server_restart(page, tmp_path):
    with served(APP, tmp_path) as url:
        page.goto(f"{url}/your_kernel")
        paste_with_launch(page)
    with served(APP, tmp_path, port=int(url.rpartition(":")[2])):
        press(page, "Check")
        expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
        expect_the_paste(page)


def test_other_code_starts_with_empty_fields_and_undo_brings_them_back(visit):
    page = visit("/your_kernel")
    paste_with_launch(page)
    editor_of(page).fill(PROGRAM)
    expect(field(page, "n")).to_have_value("")
    editor_of(page).press("Control+z")
    expect_the_paste(page)

    editor_of(page).fill(PROGRAM)
    page.get_by_role("button", name="Use the last draft's settings").click()
    expect_the_paste(page, PROGRAM)


def test_a_revised_copy_of_the_same_kernel_keeps_its_settings(visit):
    page = visit("/your_kernel")
    paste_with_launch(page)
    renamed = RACY.replace("first_pass", "block_sum")
    for pastes in ([RACY.replace("s_vals", "cells")], [RACY], [renamed], ["", renamed + "// again"]):
        for text in pastes:
            editor_of(page).fill(text)
        press(page, "Check")
        expect(page.locator(".rl-side .rl-code")).to_contain_text(pastes[-1].splitlines()[5].strip())
        page.locator('[data-test-script-state="notRunning"]').wait_for()
        expect_the_paste(page, pastes[-1])
        expect(page.get_by_role("button", name="Forget my value")).to_have_count(2)


def test_headers_are_kept_with_their_source(visit):
    page = visit("/your_kernel")
    source = '#include "tile.h"\n' + PROGRAM.replace("int tile", "Cell tile")
    upload(page, {"tile.h": "typedef float Cell;\n", "sum.cu": source})
    expect(editor_of(page)).to_have_value(source)
    press(page, "New")
    expect(page.get_by_role("button", name="tile.h")).to_have_count(0)
    page.reload()
    drafts(page).get_by_role("button", name="sum.cu").click()
    expect(editor_of(page)).to_have_value(source)
    press(page, "Check")
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")


def test_the_history_is_short_and_a_full_store_is_owned_up_to(visit):
    page = visit("/your_kernel")
    editor_of(page).evaluate(REPLACE_IN_TURN, [f"draft {number}" for number in range(23)])
    rows = drafts(page)
    expect(rows.locator("b")).to_have_text([f"draft {number}" for number in range(22, 2, -1)])

    page.evaluate(FILL_STORAGE)
    editor_of(page).fill("x" * 20_000)  # more than all the older drafts could free
    expect(page.locator(".rl-draft-bar")).to_contain_text("Not saved")
    expect(page.get_by_role("button", name="Drafts (20)")).to_be_visible()

from reduction_lab.tests.browser.own_page import PROGRAM, RACY, editor_of, expect, field, press, upload, used


def test_paste_read_the_finding_mend_the_line_and_pass(visit):
    page = visit("/your_kernel")
    editor = editor_of(page)
    editor.fill(RACY)
    press(page, "Check")
    expect(page.get_by_text("how many threads a block has")).to_be_visible()

    field(page, "n").fill("600")
    field(page, "block").fill("256")
    press(page, "Check")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
    expect(page.locator(".rl-editor-gutter .marked")).to_have_text(["16"])
    expect(page.locator(".rl-player")).to_be_visible()

    editor.evaluate(
        "area => { area.focus(); area.selectionStart = area.selectionEnd = area.value.indexOf('/= 2;') + 5 }"
    )
    page.keyboard.press("Enter")
    page.keyboard.type("__syncthreads()")
    page.keyboard.press("Control+Enter")
    expect(page.locator('[data-testid="stAlert"]')).to_contain_text("Line 19: expected a")
    page.keyboard.type(";")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".st-key-own-outcome .rl-verdict")).to_contain_text("Correct")
    expect(page.locator(".rl-editor-gutter .marked")).to_have_count(0)
    expect(page.locator(".rl-result").first).to_contain_text("Host code is never run")

    mended = editor.input_value()
    assert "active /= 2;\n        __syncthreads();\n" in mended
    page.reload()
    expect(editor).to_have_value(mended)


def test_a_whole_program_from_a_forum(visit):
    page = visit("/your_kernel")
    editor = editor_of(page)
    upload(page, {"a.cu": PROGRAM.replace("__shared__", "shared")})
    expect(page.get_by_text("Repaired the underscores")).to_be_visible()
    press(page, "Keep the repair")
    expect(editor).to_have_value(PROGRAM)

    page.get_by_role("button", name="Sweep").click()
    expect(page.get_by_text("The smallest input found to fail is n = 1")).to_be_visible()
    page.get_by_text("Show the PTX beside the source").click()
    expect(page.locator(".rl-ptx")).to_contain_text("cvt.rzi.s32.f32")


def test_the_sources_launch_wins_until_it_is_overridden(visit):
    page = visit("/your_kernel")
    editor_of(page).fill(PROGRAM.replace("int tile", "float tile"))
    expect(used(page, "n")).to_have_text("600 from line 30")
    expect(used(page, "block")).to_have_text("256 from line 30")
    press(page, "Check")
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")

    field(page, "shared_bytes").fill("512")
    press(page, "Check")
    expect(page.locator(".rl-finding").first).to_contain_text("oob-shared")
    expect(page.locator(".st-key-own-overridden")).to_contain_text(
        "You override line 30, which has Shared bytes 1024"
    )
    press(page, "Use the source's")
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")
    expect(field(page, "shared_bytes")).to_have_value("")


def test_from_a_paste_to_apply_to_correct_and_back(visit):
    page = visit("/your_kernel")
    editor_of(page).fill(RACY)
    field(page, "n").fill("256")
    field(page, "block").fill("256")
    press(page, "Check")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
    fix = page.locator(".st-key-own-fix-held")
    expect(fix.locator(".rl-patch .added")).to_have_text(["__syncthreads();"])
    expect(fix).to_contain_text("schedules")

    press(page, "Apply")
    expect(page.locator(".st-key-own-outcome .rl-verdict")).to_contain_text("Correct")
    assert editor_of(page).input_value().count("__syncthreads") == RACY.count("__syncthreads") + 1
    expect(page.locator(".rl-player .rl-verdict")).to_contain_text(["bug", "Correct"])
    press(page, "Undo")
    expect(editor_of(page)).to_have_value(RACY)
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")

from reduction_lab.tests.browser.own_page import (
    PROGRAM,
    RACY,
    editor_of,
    expect,
    field,
    give,
    press,
    row,
    upload,
)

SCALE = """__global__ void scale(const float *x, float *y, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] * factor;
}"""


def test_paste_read_the_finding_fix_the_line_and_pass(visit):
    page = visit("/your_kernel")
    editor = editor_of(page)
    editor.fill(RACY)
    press(page, "Check")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
    expect(page.locator(".rl-editor-gutter .marked")).to_have_text(["16"])
    expect(row(page, "n")).to_contain_text("assumed")
    page.locator(".st-key-own-fix-held").wait_for()
    for part in (
        ".st-key-own-outcome .rl-verdict",
        ".rl-finding",
        ".rl-patch .added",
        ".rl-player .rl-picture",
    ):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)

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
    expect(page.locator(".rl-own-notes")).to_contain_text("Host code is never run")

    fixed = editor.input_value()
    assert "active /= 2;\n        __syncthreads();\n" in fixed
    page.reload()
    expect(editor).to_have_value(fixed)


def test_a_whole_program_from_a_forum(visit):
    page = visit("/your_kernel")
    editor = editor_of(page)
    upload(page, {"a.cu": PROGRAM.replace("__shared__", "shared")})
    expect(page.get_by_text("Repaired the underscores")).to_be_visible()
    press(page, "Keep the repair")
    expect(editor).to_have_value(PROGRAM)

    page.get_by_role("button", name="Sweep").click()
    expect(page.get_by_text("The smallest input that failed is n = 1")).to_be_visible()
    page.get_by_text("Show the compiled code (PTX)").click()
    expect(page.locator(".rl-ptx")).to_contain_text("cvt.rzi.s32.f32")


def test_the_sources_launch_wins_until_it_is_overridden(visit):
    page = visit("/your_kernel")
    editor_of(page).fill(PROGRAM.replace("int tile", "float tile"))
    press(page, "Check")
    for name, value in (("n", "600"), ("block", "256")):
        expect(field(page, name)).to_have_value(value)
        expect(row(page, name)).to_contain_text("read from the code")
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")

    field(page, "shared_bytes").fill("512")
    field(page, "shared_bytes").press("Enter")
    expect(page.locator(".rl-finding").first).to_contain_text("oob-shared")
    expect(row(page, "shared_bytes")).to_contain_text("but line 30 has 1024")
    press(page, "Forget my value for Shared bytes")
    expect(page.locator(".rl-verdict")).to_contain_text("Correct")
    expect(field(page, "shared_bytes")).to_have_value("1024")


def test_what_it_computed_and_what_it_should_have(visit):
    page = visit("/your_kernel")
    editor_of(page).fill(SCALE)
    press(page, "Check")
    expect(page.locator(".computes")).to_contain_text("y")
    verdict = page.locator(".rl-verdict").first
    for formula, words in (("x * factor", "Correct"), ("x + factor", "Wrong")):
        field(page, "expect").fill(formula)
        field(page, "expect").press("Enter")
        expect(verdict).to_contain_text(words)
    page.get_by_role("textbox", name="factor").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator('[data-setting="roles-factor"]')).to_contain_text("given by you")


def test_from_a_paste_to_apply_to_correct_and_back(visit):
    page = visit("/your_kernel")
    editor_of(page).fill(RACY)
    give(page, n=256)
    press(page, "Check")
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")
    fix = page.locator(".st-key-own-fix-held")
    expect(fix.locator(".rl-patch .added")).to_have_text(["__syncthreads();"])
    expect(fix).to_contain_text("different orders")

    press(page, "Apply")
    expect(page.locator(".st-key-own-outcome .rl-verdict")).to_contain_text("Correct")
    assert editor_of(page).input_value().count("__syncthreads") == RACY.count("__syncthreads") + 1
    page.get_by_text("Play the fault beside the fix").click()
    expect(page.locator(".rl-player .rl-verdict")).to_contain_text(["Race condition", "Correct"])
    page.get_by_text("Fix applied").click()
    page.keyboard.press("Control+z")
    expect(editor_of(page)).to_have_value(RACY)
    press(page, "Apply")
    press(page, "Undo")
    expect(editor_of(page)).to_have_value(RACY)
    expect(page.locator(".rl-finding").first).to_contain_text("race-shared")

"""The Workshop page, and the tour as one offline file."""

import re

import pytest
from playwright.sync_api import expect

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.workshop import EXERCISES, TOUR
from reduction_lab.tests.browser.serving import APP, served

CLIPPED = """() => [...document.querySelectorAll(".ws-pane, .ws-player")]
    .some((pane) => pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1)"""
ON_TOP = """element => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === element;
}"""
CELL_NUMBER_SIZES = """() => [...document.querySelectorAll(".rl-picture")].map((picture) => {
    const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    const white = [...picture.querySelectorAll(".textpoint text")]
        .filter((text) => /^[-.0-9]+$/.test(text.textContent))
        .filter((text) => getComputedStyle(text).fill === "rgb(255, 255, 255)");
    return Math.min(99, ...white.map(pixels));
})"""


def settled(page):
    """The stop, beat and step on show, once nothing is awaited."""
    page.wait_for_function("() => !document.querySelector('.ws-waiting')")
    return page.evaluate("""() => {
        const { stop, beat } = document.querySelector(".ws-tour").dataset;
        return [stop, beat, document.querySelector(".ws-player .rl-player")?.dataset.step ?? null];
    }""")


def press(page, key):
    page.keyboard.press(key)
    return settled(page)


def click(page, name):
    page.get_by_role("button", name=name).click()


def at(page, stop, beat):
    expect(page.locator(f'.ws-tour[data-stop="{stop}"][data-beat="{beat}"]')).to_be_attached()


def in_a_new_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def test_a_clicker_presents_a_stop_and_goes_on_to_the_next(visit):
    page = visit("/workshop?stop=tree&route=core")
    expect(page.locator(".ws-choice")).to_have_count(4)
    assert not page.locator(".ws-answer, .rl-player").count()
    page.keyboard.press("a")
    page.keyboard.press("f")
    assert page.locator(".ws-tour").bounding_box() == {"x": 0, "y": 0, "width": 1280, "height": 720}
    assert [press(page, "PageDown") for _ in range(6)] == [["tree", "watch", str(step)] for step in range(6)]
    assert press(page, "PageDown") == ["tree", "answer", None]
    expect(page.locator(".ws-answer")).to_contain_text(re.compile("4 rounds.*You predicted it"))
    assert "stop=tree" in page.url and "show=answer" in page.url
    assert press(page, "PageUp") == ["tree", "watch", "5"]
    press(page, "PageDown")
    assert press(page, "PageDown") == ["finish-the-tree", "try", None]
    expect(page.locator(".ws-tour.on-stage")).to_be_visible()
    press(page, "c")
    expect(page.locator(".ws-summary")).to_contain_text("Passed")
    assert not page.evaluate(CLIPPED)
    page.keyboard.press("Escape")
    expect(page.locator(".on-stage")).to_have_count(0)

    page.go_back()
    at(page, "tree", "answer")
    expect(page.locator(".ws-answer")).to_contain_text("You predicted it")
    page.go_forward()
    page.reload()
    expect(page.locator('.ws-edits [aria-pressed="true"] .ws-letter')).to_have_text("C")
    expect(page.locator(".ws-summary")).to_contain_text("Passed")


def test_a_presentation_shows_nothing_of_the_rehearsal_and_loses_none_of_it(visit):
    page = visit("/workshop?stop=finish-the-tree")
    chosen = page.locator('.ws-edits [aria-pressed="true"]')
    page.locator(".ws-tools").wait_for()
    press(page, "c")
    expect(page.locator(".ws-summary")).to_contain_text("Passed")
    press(page, "f")
    expect(page.locator(".on-stage .ws-source")).to_contain_text("Your turn")
    assert not chosen.count() and not page.locator(".ws-summary").count()
    press(page, "Escape")
    expect(chosen.locator(".ws-letter")).to_have_text("C")


@pytest.mark.parametrize("stop", ["float-order", "ladder", "variance", "softmax"])
def test_two_runs_can_be_read_from_a_projector(visit, stop):
    page = visit(f"/workshop?stop={stop}&show=watch")
    page.locator(".rl-player .textpoint").first.wait_for()
    page.keyboard.press("f")
    for line in page.locator(".rl-line.lit").all():
        expect(line).to_be_in_viewport(ratio=0.99)
    for _ in range(3):
        assert min(page.evaluate(CELL_NUMBER_SIZES)) >= 13
        page.keyboard.press("PageDown")


def test_a_changed_guess_is_no_prediction_and_export_gives_the_answers_picture(visit):
    page = visit("/workshop?stop=tree")
    click(page, "8 rounds")
    click(page, "Run it and watch")
    expect(page.locator(".ws-chip")).to_contain_text("8 rounds")
    page.get_by_role("button", name="predict", exact=True).click()
    click(page, "4 rounds")
    page.get_by_role("button", name="answer", exact=True).click()
    expect(page.locator(".ws-answer small")).to_have_text(
        ["You predicted: 8 rounds", "After seeing the run, you chose: 4 rounds"]
    )

    expect(page.locator(".ws-still .rl-player")).to_have_attribute("data-step", "5")
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    click(page, "Export")
    with page.expect_download() as picture:
        click(page, "Download PNG")
    assert picture.value.suggested_filename.endswith("-step-5.png")


def test_a_presentation_outlives_its_server(page, tmp_path):
    with served(APP, tmp_path) as url:
        page.goto(f"{url}/workshop?stop=one-thread&show=watch")
        page.locator(".rl-player").wait_for()
        page.keyboard.press("f")
        # Streamlit's dialog comes some seconds after the loss, and then stays for only a moment.
        page.evaluate("""() => new MutationObserver(() => {
            window.sawDialog ||= Boolean(document.querySelector("[role=dialog]"));
        }).observe(document.body, { childList: true, subtree: true })""")
    page.wait_for_function("() => window.sawDialog && !document.querySelector('[role=dialog], #root[inert]')")
    assert page.evaluate(ON_TOP, page.locator(".rl-server-away").element_handle())
    assert press(page, "PageDown") == ["one-thread", "watch", "1"]
    click(page, "Reveal the answer")
    assert press(page, "PageDown") == ["all-at-once", "predict", None]
    expect(page.locator(".ws-problem")).to_contain_text("server is not answering")

    with served(APP, tmp_path, port=int(url.rpartition(":")[2])):
        expect(page.locator(".on-stage .ws-choice").first).to_be_visible()
        expect(page.locator(".rl-server-away, .ws-problem")).to_have_count(0)
        assert press(page, "PageDown") == ["all-at-once", "watch", "0"]


@pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")
def test_typed_code_is_marked_and_never_lost(visit):
    exercise = EXERCISES["finish-the-tree"]
    solution = exercise.edited(exercise.solution)
    typo = solution.replace("+= shared", "+= shard")
    page = visit("/workshop?stop=finish-the-tree")
    editor = page.locator(".rl-editor textarea")
    editor.fill(typo)
    editor.press("Control+Enter")
    expect(page.locator(".ws-problem")).to_contain_text(re.compile("Line 14: .*shard"))
    expect(page.locator(".rl-editor-gutter .marked")).to_have_text("14")
    expect(editor).to_be_focused()

    click(page, "Start again")
    editor.fill("# a second try")
    click(page, "Start again")
    expect(editor).to_have_value(exercise.starter)
    page.reload()
    for earlier in ("# a second try", typo, "# a second try"):
        click(page, "Bring back my code")
        expect(editor).to_have_value(earlier)

    editor.fill(solution)
    click(page, "Mark my code")
    expect(page.locator(".ws-marks .passed")).to_have_count(8)
    tab = in_a_new_tab(page)
    expect(tab.locator(".rl-editor textarea")).to_have_value(solution)
    expect(tab.locator(".ws-marks .passed")).to_have_count(8)
    tab.locator(".rl-editor textarea").fill("# from the other tab")
    expect(editor).to_have_value("# from the other tab")


def test_the_offline_file_plays_the_whole_tour_with_no_network(command, page, tmp_path):
    file = tmp_path / "tour.html"
    assert command("export", "--workshop", "--backend", "model", "-o", file).status == 0
    page.context.set_offline(True)
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{file.as_uri()}?stop=<i>nowhere")
    expect(page.locator(".ws-problem")).to_contain_text("“<i>nowhere”, and there is none")

    page.keyboard.press("f")
    seen = []
    while (place := press(page, "PageDown"))[0]:
        if place[:2] not in seen:
            seen.append(place[:2])
            assert not page.evaluate(CLIPPED), place
            if place[1] == "watch":
                assert re.match("Recording: CPU model, 2", page.inner_text(".ws-remarks > .rl-origin"))
                page.evaluate("document.querySelector('.rl-player').focus()")
                page.keyboard.press("End")
    beats = {True: ("try", "watch", "solution"), False: ("predict", "watch", "answer")}
    assert seen == [[name, beat] for name in TOUR for beat in beats[name in EXERCISES]]
    expect(page.locator(".ws-farewell")).to_be_visible()

    page.goto(f"{file.as_uri()}?stop=mend-the-max")
    assert not page.locator("textarea").count()
    press(page, "a")
    tab = in_a_new_tab(page)
    expect(tab.locator(".ws-marks .failed").first).to_contain_text("The wrong starting value")
    tab.close()
    press(page, "d")
    expect(page.locator(".ws-summary")).to_contain_text("Passed")
    assert press(page, "PageDown") == ["mend-the-max", "watch", "0"]
    assert press(page, "PageDown") == ["mend-the-max", "watch", "1"]
    expect(page.locator(".rl-caption")).to_contain_text("Stride 4")

    page.keyboard.press("Escape")
    page.set_viewport_size({"width": 390, "height": 700})
    click(page, "Contents")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Forget my answers")
    expect(page.locator(".ws-dot.done")).to_have_count(0)
    click(page, "Start the whole tour")
    while (place := settled(page))[0]:
        assert page.evaluate("document.documentElement.scrollWidth") == 390, place
        onward = page.locator(".ws-next")
        assert page.evaluate(ON_TOP, onward.element_handle()), place
        onward.dispatch_event("click")

"""The code editor's keys, its undo history and its marks."""

from reduction_lab.tests.browser.own_page import RACY, editor_of, expect, press

PASTE = """(area, text) => {
    area.focus();
    area.select();
    area.dispatchEvent(new InputEvent("beforeinput", { bubbles: true, inputType: "insertFromPaste" }));
    area.value = text;
    area.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertFromPaste" }));
    area.scrollLeft = area.scrollWidth;  // as a browser does after the event, to show the caret
}"""


def test_indentation_and_undo(visit):
    page = visit("/your_kernel")
    editor, keyboard = editor_of(page), page.keyboard
    editor.click()
    keyboard.type("if (a) { // }\nif (b) {\nx = 1;\n}\n}")
    expect(editor).to_have_value("if (a) { // }\nif (b) {\n    x = 1;\n}\n}")
    editor.fill("")
    keyboard.type("if (a) {\nif (b) {\nx = 1;\n}\n}")
    nested = "if (a) {\n    if (b) {\n        x = 1;\n    }\n}"
    expect(editor).to_have_value(nested)

    editor.evaluate("area => (area.selectionStart = area.selectionEnd = area.value.indexOf(';'))")
    keyboard.press("Shift+Tab")
    keyboard.insert_text("23")
    outdented = nested.replace("        x = 1", "    x = 1")
    expect(editor).to_have_value(outdented.replace("1", "123"))
    for key, text in [("z", outdented), ("z", nested), ("Shift+Z", outdented)]:
        keyboard.press(f"Control+{key}")
        expect(editor).to_have_value(text)

    keyboard.press("Control+End")
    keyboard.type(" // a comment")
    keyboard.press("Control+z")
    expect(editor).to_have_value(outdented)


def test_a_paste_shows_its_left_edge_and_every_compile_error_is_marked(visit):
    page = visit("/your_kernel")
    typos = RACY.replace("in[g]", "input[g]").replace("active /= 2", "activ /= 2")
    editor_of(page).evaluate(PASTE, typos + "// " + "a long last line " * 30)
    expect(editor_of(page)).to_have_js_property("scrollLeft", 0)
    press(page, "Check")
    expect(page.locator(".rl-editor-gutter .marked")).to_have_text(["10", "17"])

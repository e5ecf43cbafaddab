"""In an exercise, the last hint is a fix to the reader's own code."""

import pytest
from playwright.sync_api import expect

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.teaching.workshop import EXERCISES


@pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")
def test_the_last_hint_mends_the_typed_code(visit):
    exercise = EXERCISES["mend-the-max"]
    page = visit("/workshop?stop=mend-the-max")
    editor, typed = (
        page.locator(".rl-editor textarea"),
        exercise.starter.replace("shared[", "mine[").replace("shared =", "mine ="),
    )
    editor.fill(typed)
    editor.press("Control+Enter")
    expect(page.locator(".ws-summary")).to_contain_text("Not yet")
    for given in range(len(exercise.hints)):
        page.locator('[data-id="hint"]').click()
        expect(page.locator(".ws-hint")).to_have_count(given + 1)
    page.get_by_role("button", name="Last hint").click()
    expect(page.locator(".ws-hint").last).to_contain_text(
        "+    mine[t] = values[i] if i < values.size else float32(-math.inf)"
    )
    expect(page.get_by_role("button", name="No more hints")).to_be_visible()
    expect(editor).to_have_value(typed)

"""Your kernel without a browser: drafts, whose launch wins, and the output arrays."""

import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab.engine.analysis.findings.finding import Finding
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.compiler.paste.several_files import source_among
from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.own.checker.run import check
from reduction_lab.engine.own.fix.fix import FixResult
from reduction_lab.engine.own.fix.offer import find_fix_at_launch
from reduction_lab.engine.teaching import starters
from reduction_lab.pages.widgets.editor.marks import marks
from reduction_lab.pages.widgets.your_kernel.draft import Draft, Work
from reduction_lab.pages.widgets.your_kernel.outputs import table

PAGE = Path(__file__).parents[2] / "pages" / "your_kernel.py"
KERNEL = "__global__ void k(float *x) {}"
DYNAMIC_SUM = """__global__ void total(const float *x, float *out) {
    extern __shared__ float cells[];
    int t = threadIdx.x;
    cells[t] = x[t];
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) cells[t] += cells[t + stride];
    }
    if (t == 0) out[0] = cells[0];
}"""
ROWS_UPSIDE_DOWN = """__global__ void rows(const float *x, float *out, int rows, int columns) {
    float total = 0;
    for (int c = 0; c < columns; c++) total += x[threadIdx.x * columns + c];
    out[rows - 1 - threadIdx.x] = total;
}"""


def sent(turn, text, **fields):
    return {**vars(Work(text, fields)), "turn": turn, "checked": False, "example": False}


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def html(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def rows(app):
    """The table of the call: for each row that is not folded away, its value, source and warning."""
    (table,) = (each.proto.json for each in app.get("bidi_component") if '"rows"' in each.proto.json)
    shown = (row for row in json.loads(table)["rows"] if not row["folded"])
    return {row["name"]: (row["used"] or row["given"], row["source"], row["warning"]) for row in shown}


def checked(source, **fields):
    app, draft = AppTest.from_file(str(PAGE), default_timeout=120), Draft()
    draft.begin(Work(source, fields), check=True)
    app.session_state["own-draft"] = draft
    return app.run(), draft


def test_after_a_refusal_the_table_still_has_what_was_given():
    app, draft = checked(DYNAMIC_SUM + DYNAMIC_SUM.replace("total", "other"), block="many")
    assert app.error and set(rows(app)) == {"kernel", "expect", "block"}
    draft.fields = {"kernel": "other", "expect": "x.sum()", "op": "max"}
    assert "Operation" in app.run().error[0].value and "op" in rows(app)


def test_an_edit_of_an_examples_launch_is_what_is_checked():
    app = AppTest.from_file(str(PAGE), default_timeout=120).run()
    app.selectbox("own-starter").select("Lesson: Bytes counted for the wrong type").run()
    assert "✗ Wrong" in html(app) and rows(app)["shared_bytes"][:2] == ("256", "read")

    draft = app.session_state["own-draft"]
    draft.text = draft.text.replace("threads * 4", "threads * 8")
    assert "✓ Correct" in html(press(app, "Check"))
    has_gpu = isinstance(gpu.find_device(), gpu.Device)
    assert next(button for button in app.button if button.label == "Time my kernel").disabled != has_gpu

    draft.fields["shared_bytes"] = "256"
    assert "✗ Wrong" in html(app.run())
    assert rows(app)["shared_bytes"] == ("256", "given", "instead of the value on line 24")


def test_no_example_pins_what_its_source_says():
    examples = [starters.starter(title) for title in starters.titles() if not title.startswith("Numba")]
    launching = [each for each in examples if "def launch" in each.source or "<<<" in each.source]
    assert len(launching) > 25
    assert not [each for each in launching if {"grid", "shared_bytes"} & each.settings.keys()]


def test_the_later_turn_wins_and_a_late_edit_changes_nothing():
    draft = Draft()
    draft.receive(sent(1, "mine", n="600"))
    draft.begin_example(Work("example", {"block": "32"}))
    draft.receive(sent(1, "mine, edited", n="600"))
    assert (draft.text, draft.fields, draft.replaced.text) == ("example", {"block": "32"}, "mine")
    draft.receive(sent(3, "pasted"))
    assert (draft.text, draft.fields, draft.checked, draft.earlier) == ("pasted", {}, None, None)


def test_a_check_that_wakes_a_session_waits_for_the_text():
    draft = Draft()
    draft.ask("sweep")
    assert draft.checked is None
    draft.receive(sent(7, "mine"))
    assert (draft.checked, draft.asked) == ("mine", "sweep")


@pytest.mark.parametrize(
    ("files", "in_hand", "source"),
    [
        ({"a.cuh": KERNEL, "b.cu": f'#include "a.cuh"\n{KERNEL}'}, "", "b.cu"),
        ({"main.cu": '#include "lib/k.cuh"', "k.cuh": KERNEL}, "", "k.cuh"),
        ({"common.h": "#define N 4"}, KERNEL, None),
        ({"a.cuh": KERNEL}, f'#include "a.cuh"\n{KERNEL}', None),
        ({"a.cuh": KERNEL}, '#include "a.cuh"', "a.cuh"),
        ({"post.txt": "global void k() {}"}, KERNEL, "post.txt"),
    ],
)
def test_which_upload_is_the_source(files, in_hand, source):
    assert source_among(files, [in_hand]) == source


def test_an_output_stands_beside_its_reference():
    report = check(
        ROWS_UPSIDE_DOWN, n="3x2", block=3, op="sum", per="row", data=[1, 2, 3, 4, 5, 6], seconds=120
    )
    shown = {name: column[:3] for name, column in table(report, "out").items()}
    assert shown == {
        "Index": [0, 1, 2],
        "Value": ["11.0", "7.0", "3.0"],
        "Reference": ["3.0", "7.0", "11.0"],
        "Compared": ["✗ wrong", "", "✗ wrong"],
    }


def with_fix_result(source, fix_result, **fields):
    """The search runs on the browser's timer, so its outcome is put in here."""
    app, draft = checked(source, **fields)
    assert "Looking for a fix" in html(app) and "rl-finding" in html(app)
    kept = app.session_state["own-kept"]
    kept.fix_result, kept.searched = fix_result, not fix_result.fix or fix_result.fix.is_fully_tested
    return app.run(), draft


def test_a_fix_of_the_launch_is_provisional_then_applied_then_undone():
    launch = {"n": "32", "block": "32", "shared_bytes": "64", "seconds": "120"}
    app, draft = with_fix_result(
        DYNAMIC_SUM, find_fix_at_launch(DYNAMIC_SUM, **launch | {"seconds": 120}), **launch
    )
    assert "still being tested" in html(app) and "Settings: Shared bytes 128" in html(app)
    assert "✓ Correct" in html(press(app, "Apply")) and app.toggle[0].label == "Play the fault beside the fix"
    assert rows(app)["shared_bytes"][:2] == ("128", "given")
    assert "✗ Wrong" in html(press(app, "Undo")) and draft.fields == launch


def test_the_input_that_a_sweep_found_is_shown_and_kept_with_its_operation():
    app, draft = with_fix_result(DYNAMIC_SUM, FixResult(None), n="32", block="32", shared_bytes="64")
    assert rows(press(app, "Sweep"))["data"][:2] == ("digits", "swept")
    press(app, "Keep this input")
    assert (draft.fields["n"], draft.fields["op"]) == ("1", "sum")


def test_where_no_fix_holds_the_page_says_so():
    app, _ = with_fix_result(
        DYNAMIC_SUM, FixResult(None, "None <held>."), n="32", block="32", shared_bytes="64"
    )
    assert "None &lt;held&gt;." in html(app) and "has not been tested" in html(app)
    assert "Apply" not in [button.label for button in app.button]


def test_the_calls_that_led_to_a_finding_are_marked():
    finding = Finding("race-shared", 1, "A race", "", "", called_from=(2, 3))
    labels = [(mark["line"], mark["label"]) for mark in marks("a\nb\nc", [finding])]
    assert labels == [(1, "A race"), (2, "leads to line 1"), (3, "leads to line 2")]


def test_every_compile_error_is_marked():
    error = CompileError("x is undefined", 1)
    error.errors = ((1, "x is undefined"), (3, "expected a ;"))
    assert [(mark["line"], mark["label"]) for mark in marks("a\nb\nc", [], error)] == list(error.errors)


def test_a_triton_script_is_checked_with_its_constexprs_in_the_call(case):
    pytest.importorskip("triton")
    app, _ = checked(case("frameworks/triton-sum-unmasked.py"))
    assert "An offset outside its tensor" in html(app)
    assert rows(app)["BLOCK"][:2] == ("256", "read")

"""Every fault is found on its line, every fix is clean, and the numbers in the lessons' words are true."""

import math
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.core.errors import InputError
from reduction_lab.engine.figures.charts.histogram import answer_label
from reduction_lab.engine.teaching import lessons
from reduction_lab.engine.teaching.lessons import LESSONS, Case, guesses, words
from reduction_lab.engine.teaching.lessons.rounding import survey

run = cache(partial(lessons.lesson, backend="model"))

FAULTS = {  # the first finding's kind, the code on its line, and the prediction that comes true
    "missing-shared-size": ("oob-shared", "block_sum[", guesses.OUT_OF_BOUNDS),
    "short-shared-size": ("oob-shared", "block_sum[", guesses.OUT_OF_BOUNDS),
    "int-shared-for-floats": ("narrowing", "cells[t] = values[i]", guesses.exactly(0)),
    "in-place-second-pass": ("race-global", "partials[cuda.blockIdx.x] =", guesses.TOO_LARGE),
    "unguarded-up-sweep": ("oob-shared", "cells[right] +=", guesses.OUT_OF_BOUNDS),
    "unwritten-tail": ("uninit-read", "cells[t] += cells[t + stride]", guesses.LEFTOVERS),
    "every-block-writes-cell-zero": ("race-global", "total[0] = cells[0]", guesses.TOO_SMALL),
    "racy-accumulator": ("race-shared", "cells[w] += one", guesses.exactly(1)),
    "cross-block-race": ("race-global", "v[0] += v[i]", guesses.TOO_SMALL),
    "missing-barrier": ("race-shared", "cells[t] += cells[t + stride]", guesses.TOO_SMALL),
    "barrier-in-branch": ("barrier-divergence", "            cuda.syncthreads()", guesses.UNDEFINED),
    "lockstep-warp": ("race-shared", "        cells[t] += cells[t + ", guesses.TOO_SMALL),
    "odd-block-size": ("wrong-result", "cells[t] += cells[t + stride]", guesses.TOO_SMALL),
    "wrong-identity": ("wrong-result", "else float32(0)", guesses.exactly(0)),
    "int-overflow": ("overflow", "cells[t] += cells[t + stride]", guesses.NEGATIVE),
    "half-total-stalls": ("wrong-result", "cells[0] += cells[i]", guesses.exactly(2048)),
    "variance-cancels": ("wrong-result", "squares[0] - sums[0] * sums[0]", guesses.FAR_OFF),
    "softmax-overflow": ("overflow", "math.exp(score)", guesses.NOT_A_NUMBER),
    "argmax-ties": ("wrong-result", "if theirs > mine:", guesses.ANOTHER_PEAK),
    "scan-in-place": ("race-shared", "cells[t] += cells[t - stride]", guesses.SOME_TOO_LARGE),
}
FIXES = [(name, fix.name) for name, lesson in LESSONS.items() for fix in lesson.fixes]


def kinds(report):
    return [finding.kind for finding in report.findings]


def answer(name, schedule="lock-step", seed=0, **case):
    return model.answer(Case.of(name, **case).plan()[0], Schedule(schedule, seed))


def test_every_lesson_with_a_bug_is_listed():
    assert list(FAULTS) == [name for name, each in LESSONS.items() if each.has_bug]


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_found_first_and_on_its_line(name):
    kind, code, prediction = FAULTS[name]
    for fault in LESSONS[name].faults:
        report = run(name, variant=fault.name, show_block=None)
        first = report.findings[0]
        assert first.kind == kind
        assert code in report.trace.source.splitlines()[first.line - 1]
        assert first.step is not None
        assert (report.exit_status, report.trace.checked) == (1, "all")
        assert guesses.outcome(LESSONS[name].guesses, report).text == prediction.text


@pytest.mark.parametrize(("name", "fix"), FIXES)
def test_the_fix_is_right_with_no_finding(name, fix):
    report = run(name, variant=fix)
    assert (report.correct, report.findings, report.exit_status) == (True, (), 0)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("name", [name for name in FAULTS if LESSONS[name].sizes.n <= 32])
def test_no_schedule_hides_a_fault_or_breaks_its_fix(name, schedule):
    kind, code, _ = FAULTS[name]
    fault = run(name, schedule=schedule)
    first = fault.findings[0]
    assert first.kind == kind and code in fault.trace.source.splitlines()[first.line - 1]
    assert all(
        run(name, variant=fix.name, schedule=schedule).verdict == "correct" for fix in LESSONS[name].fixes
    )


@settings(max_examples=25)
@given(st.sampled_from(FIXES), st.data())
def test_a_fix_holds_at_other_settings(fix, data):
    lesson = LESSONS[fix[0]]
    block = data.draw(st.sampled_from(lesson.sizes.blocks))
    n = block if lesson.sizes.one_block else data.draw(st.integers(2, 300))
    pattern = data.draw(st.sampled_from(lesson.data))
    schedule = data.draw(st.sampled_from(["lock-step", "warps-reversed", "random"]))
    report = lessons.lesson(fix[0], variant=fix[1], n=n, block=block, data=pattern, schedule=schedule)
    assert (report.correct, report.findings) == (True, ())


def test_the_textbook_sizes():
    passes = run("missing-shared-size", variant="fixed").to_json()["passes"]
    assert passes == [{"grid": 79, "block": 256}, {"grid": 1, "block": 256}]
    assert run("short-shared-size", variant="fixed").result == 2016
    assert answer("short-shared-size", data="ones") == 32


def test_the_racy_accumulator_is_right_only_one_by_one():
    assert run("racy-accumulator").to_json()["passes"] == [{"grid": 1, "block": [16, 16]}]
    assert (run("racy-accumulator").result, run("racy-accumulator").expected) == (1, 256)
    one_by_one = run("racy-accumulator", schedule="one-at-a-time")
    assert (one_by_one.result, kinds(one_by_one)) == (256, ["race-shared"])
    assert run("racy-accumulator", variant="column-mean").result == (1.0,) * 16


def test_768_ones_give_three_answers():
    assert answer("cross-block-race", "one-at-a-time") == 768
    assert answer("cross-block-race", "lock-step") == 512
    assert answer("cross-block-race", "random", 23) == 384, "name another seed in the lesson and its manual"


def test_a_tree_in_global_memory_is_drawn_there():
    strips = run("cross-block-race", variant="faulty", show_block=None).story.strips
    assert [strip.space for strip in strips if strip.role == "work"] == ["global"]


@pytest.mark.parametrize("name", ["missing-barrier", "in-place-second-pass", "scan-in-place"])
def test_a_race_is_reported_when_the_answer_is_right(name):
    report = run(name, schedule="lock-step")
    assert report.correct and kinds(report) == [FAULTS[name][0]]
    assert guesses.came_true(guesses.LUCKY, LESSONS[name].guesses, report)
    assert not guesses.came_true(guesses.RIGHT, LESSONS[name].guesses, report)
    assert not guesses.came_true(guesses.OTHER, LESSONS[name].guesses, report)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_skipped_barrier_is_found_under_every_schedule(schedule):
    assert kinds(run("barrier-in-branch", schedule=schedule))[0] == "barrier-divergence"


@pytest.mark.parametrize(
    ("name", "hiding"),
    [
        ("in-place-second-pass", {"n": 64}),
        ("unwritten-tail", {"n": 32}),
        ("every-block-writes-cell-zero", {"n": 16}),
        ("odd-block-size", {"block": 32}),
        ("wrong-identity", {"n": 32}),
        ("int-overflow", {"n": 65_536}),
    ],
)
def test_sizes_at_which_the_fault_does_not_happen(name, hiding):
    assert run(name, **hiding).exit_status == 0


def test_the_experiments_turn_out_as_promised():
    assert run("int-shared-for-floats", data="digits").correct
    assert run("wrong-identity", data="digits").correct
    assert answer("int-overflow", n=65_537) < 0
    assert answer("odd-block-size", n=1000, block=1000, data="ones") == 512
    assert [answer("odd-block-size", n=b, block=b, data="ones") for b in (96, 192, 384)] == [64, 128, 256]
    assert len({answer("every-block-writes-cell-zero", name) for name in SCHEDULES}) > 1


def test_a_half_precision_total_stalls_at_2048_until_it_overflows():
    stalled = run("half-total-stalls")
    assert [stalled.result, stalled.expected, answer("half-total-stalls", block=1024)] == [2048, 2075, 2048]
    assert "adds 1 to 2,048" in stalled.findings[0].what and "loses 27 values" in stalled.findings[0].what
    assert stalled.findings[0].step == 5, "four additions take it from 2,044 to 2,048"
    assert answer("half-total-stalls", block=1024, data="arange") == math.inf
    for dtype, stall in (("float16", 2048), ("bfloat16", 256), ("float32", 16_777_216)):
        counts = np.array([stall - 1, stall], dtype) + np.ones(2, dtype)
        assert counts.tolist() == [stall, stall]


def test_a_variance_cancels_only_far_from_zero():
    assert (
        "subtracts 400,460,128 from 400,460,160, which leaves 32" in run("variance-cancels").findings[0].what
    )
    assert answer("variance-cancels", block=64) == 0 < Case.of("variance-cancels", block=64).expected
    assert run("variance-cancels", block=64, data="digits").verdict == "correct"


def test_a_softmax_fails_from_89_up_and_far_below_zero():
    assert "takes exp of 10,003" in run("softmax-overflow").findings[0].what
    near_zero = run("softmax-overflow", data="digits")
    assert near_zero.verdict == "correct" and near_zero.expected == run("softmax-overflow").expected
    assert np.isnan(answer("softmax-overflow", data="far-below")).all()
    assert np.isnan(answer("softmax-overflow", block=128, data="arange")).argmax() == 89


def test_an_argmax_fails_only_on_some_ties():
    assert "values[5] and values[12] are both 9" in run("argmax-ties").findings[0].what
    assert [run("argmax-ties", data=data).verdict for data in ("distinct", "ones")] == ["correct"] * 2


def test_a_vector_is_labelled_by_how_much_of_it_is_wrong():
    scan = run("scan-in-place")
    assert [answer_label(scan, each) for each in (scan.result, scan.expected)] == ["6 wrong", "0 wrong"]


def test_a_question_lists_a_short_input_and_a_vector_answer():
    assert "(1, 1, 1, 1, 1, 1, 1, 1)" in (asked := words.question(Case.of("scan-in-place")))
    assert "**[1, 2, 3, 4, 5, 6, 7, 8]**" in asked
    assert "(2,044, then ones)" in words.question(Case.of("half-total-stalls"))


def test_float_order_has_no_bug_and_several_answers():
    reports = [run("float-order", variant=v.name) for v in LESSONS["float-order"].variants]
    assert [report.exit_status for report in reports] == [0, 0, 0]
    assert len({report.result for report in reports}) == 3
    assert len({answer("float-order", "random", seed, variant="atomic") for seed in range(6)}) > 1
    assert len({answer("float-order", "random", seed, variant="tree") for seed in range(3)}) == 1


def test_a_loops_error_grows_with_n_and_a_trees_does_not():
    errors = survey("model").errors
    assert errors["serial"][-1] > 4 * errors["serial"][0]
    assert errors["tree"][-1] < 2 * errors["tree"][0]
    assert min(errors["serial"][-1], errors["atomic"][-1]) > 5 * errors["tree"][-1]
    assert errors["serial"] != errors["atomic"]


@pytest.mark.parametrize(
    ("name", "bad", "allowed"),
    [
        ("nope", {}, "missing-shared-size"),
        ("unwritten-tail", {"n": 0}, "from 2 to 131,072"),
        ("unwritten-tail", {"n": 10**9}, "from 2 to 131,072"),
        ("unwritten-tail", {"n": 2.5}, "whole number"),
        ("unwritten-tail", {"block": 24}, "16, 32"),
        ("unwritten-tail", {"block": "32"}, "16, 32"),
        ("lockstep-warp", {"block": 32}, "Choose 64, 128"),
        ("racy-accumulator", {"n": 100}, "16, 32"),
        ("racy-accumulator", {"n": 64, "block": 256}, "must be 256"),
        ("float-order", {"n": 5000}, "4,096"),
        ("int-overflow", {"data": "uniform"}, "arange"),
        ("int-overflow", {"variant": "other"}, "faulty or fixed"),
        ("int-overflow", {"variant": "faulty", "fixed": True}, "Choose fixed"),
        ("unwritten-tail", {"schedule": "fast"}, "lock-step"),
        ("unwritten-tail", {"schedule": "random", "seed": -1}, "seed"),
        ("unwritten-tail", {"schedule": "random", "backend": "gpu"}, "own order"),
        ("unwritten-tail", {"show_block": 1}, "must be 0"),
        ("unwritten-tail", {"show_pass": 1}, "must be 0"),
    ],
)
def test_bad_settings_are_refused_with_the_allowed_values(name, bad, allowed):
    with pytest.raises(InputError, match=allowed):
        lessons.lesson(name, **bad)


def test_the_values_that_a_loop_has_yet_to_add_are_still_needed():
    steps = run("half-total-stalls", variant="fixed").story.steps
    assert [int(step.live.sum()) for step in steps[:3]] == [32, 31, 30]

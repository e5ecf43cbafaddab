"""Each drawn result follows from its drawn operands, and each count in a caption matches the events."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.core.trace.data import Origin
from reduction_lab.engine.figures.block.step_scenes import VIEWS, StepScenes
from reduction_lab.engine.figures.block.threads import busiest_request
from reduction_lab.engine.figures.payload import ALONE
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.own.checker import run as checker
from reduction_lab.engine.teaching.lessons import lesson
from reduction_lab.engine.teaching.lessons.case import opening_cases
from reduction_lab.tests.figures import truth
from reduction_lab.tests.figures.matrices import launched
from reduction_lab.tests.gpu.cases import CASES, read

KERNELS = Path(__file__).with_name("kernels.cu")
DATA = (("float32", "digits"), ("int64", "negative"), ("float64", "uniform"), ("int32", "digits"))
VAGUE = r"\b(combines?|computes?|computed) "


def captions(report):
    return [step.caption for step in report.story.steps]


def under_half_the_schedules(subjects):
    """Neighbours take different halves."""
    return [(each, name) for turn, each in enumerate(subjects) for name in list(SCHEDULES)[turn % 2 :: 2]]


@pytest.mark.parametrize(("algorithm", "schedule"), under_half_the_schedules(CATALOGUE))
def test_algorithms(algorithm, schedule):
    """The last block, which is part padding. Each schedule brings another type and operation."""
    turn, ops = list(SCHEDULES).index(schedule), CATALOGUE[algorithm].ops
    dtype, data = DATA[turn][0], "digits" if algorithm == "histogram" else DATA[turn][1]
    plan = explore.plan(
        algorithm, 150 // (4 if CATALOGUE[algorithm].vectors else 1), 64, dtype, ops[turn % len(ops)], data
    )
    shown = plan.shown(0, plan.launches[0].blocks - 1)
    report = Report(execute(plan, backend="model", shown=shown, schedule=Schedule(schedule, 1)))
    scenes, tooltips = truth.check(report)
    one_arrow = algorithm == "histogram" or report.story.bundles
    assert ((scenes or one_arrow) and tooltips) or algorithm == "atomic"
    assert not any(step.odd_reads for step in report.story.steps)
    assert not re.search(f"stale|overwritten|{VAGUE}", " ".join(captions(report)))


@pytest.mark.parametrize(
    ("case", "schedule"),
    under_half_the_schedules(case for case in opening_cases() if not case.variant.algorithm),
    ids=lambda each: each if isinstance(each, str) else f"{each.lesson.name}-{each.variant.name}",
)
def test_lessons(case, schedule):
    """Two warps are enough to race, and a thread at a time, which is slow, needs but one."""
    most = 32 if schedule == "one-at-a-time" else 64
    block = min(case.block, most) if most in case.lesson.sizes.blocks else case.block
    n = block if case.lesson.sizes.one_block else min(case.n, 2 * block - 8)
    report = lesson(case.lesson.name, variant=case.variant.name, n=n, block=block, schedule=schedule)
    truth.check(report)
    assert not [caption for caption in captions(report) if re.search(VAGUE, caption)]
    assert not case.variant.fixed or "stale" not in " ".join(captions(report))


@pytest.mark.parametrize("name", CASES)
def test_pasted_kernels(name):
    source, settings, _ = read(name)
    truth.check(checker.check(source, backend="model", seconds=120, **settings))


@pytest.mark.parametrize(
    ("kernel", "said", "unsaid"),
    [
        ("softmax", ("keeps the larger", "takes exp", "adds a register"), r"adds? [^.]*from global"),
        ("squares", ("squares a value", "add two", "square root"), "cop(y|ies)"),
        ("welford", ("256 values from global",), r"\badds? "),
        ("histogram", ("starting value", "adds 1 to the cell that a value picks"), "combine"),
        ("scan", ("add",), "stale|overwritten"),
        ("argmax", ("loads one value", "what goes with it"), r"\badds? |padded"),
    ],
)
def test_a_caption_names_only_an_operation_that_was_done(kernel, said, unsaid):
    source = KERNELS.read_text(encoding="utf-8")
    report = checker.check(source, kernel=kernel, n=256, block=32, grid=1, backend="model", seconds=120)
    truth.check(report)
    text = " ".join(captions(report))
    assert all(words in text for words in said) and not re.search(unsaid, text), text


def pasted(kernel, n=32, **settings):
    source = KERNELS.read_text(encoding="utf-8")
    report = checker.check(
        source, kernel=kernel, n=n, block=32, grid=1, backend="model", seconds=120, **settings
    )
    assert truth.check(report)[1] and not any(step.odd_reads for step in report.story.steps)
    return report.story


def test_a_library_function_is_one_step_and_an_unknown_one_has_no_name():
    names = [step.name for step in pasted("functions", n=320, data="uniform").steps]
    assert names[:9] == ["exp", "exp", "log", "sqrt", "rsqrt", "tanh", "pow", "exp", "log"]
    assert "compute" in names[9:] and len(names) < 16


@pytest.mark.parametrize(
    ("kernel", "name", "members"),
    [
        ("shuffled_argmax", "keep larger", 2),
        ("shuffled_welford", "merge", 3),
        ("argmax_of_structs", "keep larger", 2),
        ("argmax_in_halves", "keep larger", 2),
        ("double_buffered", "add", 0),
    ],
)
def test_a_level_is_one_step_however_its_values_are_kept(kernel, name, members):
    story = pasted(kernel, data="digits")
    assert len(story.steps) == 7 and all(step.stride for step in story.steps[1:6])
    assert [(step.name, step.together.shape[1]) for step in story.steps[1:5]] == [(name, members)] * 4
    assert [len(bundle) for bundle in story.bundles] == [members] * bool(members)


BRANCHING = """
from numba import cuda

@cuda.jit
def argmax(x, out):
    best, where = x[cuda.threadIdx.x], cuda.threadIdx.x
    for d in (16, 8, 4, 2, 1):
        other, place = cuda.shfl_down_sync(-1, best, d), cuda.shfl_down_sync(-1, where, d)
        if other > best or (other == best and place < where) or (best != best and other == other):
            best, where = other, place
    if cuda.threadIdx.x == 0:
        out[0] = where
"""


def test_a_choice_between_lanes_that_is_compiled_to_branches():
    report = checker.check(BRANCHING, n=32, block=32, grid=1, data="digits", backend="model", seconds=120)
    assert truth.check(report)[1]
    levels = report.story.steps[1:5]
    assert [step.stride for step in levels] == [16, 8, 4, 2] and levels[-1].name == "keep larger"
    assert (
        report.story.values[levels[0].cells[levels[0].together[0, 0]]].number
        == report.trace.inputs[::16].max()
    )


def as_from_a_gpu(name, schedule):
    """What a GPU that kept this schedule would give: its values, in the model's lock-step events."""
    real, model = (lesson(name, n=64, block=64, schedule=each).trace for each in (schedule, "lock-step"))
    theirs, ours = (np.lexsort((t.events.site, t.events.thread)) for t in (real, model))
    bits = model.events.bits.copy()
    bits[ours] = real.events.bits[theirs]
    return Report(replace(model, events=replace(model.events, bits=bits), origin=Origin("gpu", "A GPU")))


@pytest.mark.parametrize(
    ("name", "schedule"),
    [
        ("missing-barrier", "one-at-a-time"),
        ("missing-barrier", "random"),
        ("racy-accumulator", "warps-reversed"),
        ("racy-accumulator", "random"),
        ("lockstep-warp", "one-at-a-time"),
    ],
)
def test_a_gpu_that_keeps_another_order_than_the_model(name, schedule):
    on_gpu, on_model = as_from_a_gpu(name, schedule), lesson(name, n=64, block=64, schedule=schedule)
    assert truth.check(on_gpu)[1]
    assert [s["shared"] for s in on_gpu.to_json()["steps"]] == [
        s["shared"] for s in on_model.to_json()["steps"]
    ]
    assert ["stale" in each for each in captions(on_gpu)] == ["stale" in each for each in captions(on_model)]


@pytest.mark.parametrize("view", VIEWS)
def test_a_stale_read_is_drawn_with_the_value_that_was_read(view):
    report = lesson("missing-barrier", n=32, block=32, data="digits", schedule="one-at-a-time")
    values, scene = report.trace.inputs.astype(int), StepScenes(report, ALONE).scene(2, view)
    assert {"stale", "stale-arrow"} <= scene.inks and "stale read" in [label.text for label in scene.labels]
    own_sum, missed = values[0] + values[16], values[8] + values[24]
    assert ([own_sum, values[8]], own_sum + values[8]) in truth.arrows_into_cells(scene)
    told = f"Thread 0 reads a stale {values[8]} from cells[8], missing the {missed} that thread 8 writes"
    assert told in captions(report)[2]


@pytest.mark.parametrize("algorithm", ["welford", "argmax", "kogge-stone", "single-pass"])
def test_every_pass_is_told_in_the_words_of_its_own_kernel(algorithm):
    for launch in range(len(explore.plan(algorithm, 100, 32).launches)):
        truth.check(explore.run(algorithm, n=100, block=32, show_pass=launch, backend="model"))


def test_a_product_is_told_before_a_first_shuffle_that_fetches_only_padding():
    source = """__global__ void taps(const float* x, const float* w, float* y, int n) {
        float v = threadIdx.x < 8 ? x[threadIdx.x] * w[threadIdx.x] : 0;
        for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
        if (threadIdx.x == 0) y[0] = v;
    }"""
    report = launched("taps", 1, 32, {"x": (8,), "w": (8,), "y": (1,)}, source=source)
    assert [step.name for step in report.story.steps] == ["multiply", *["add"] * 5, "store"]


def test_copies_of_several_results_are_called_loads():
    welford, argmax = (
        captions(explore.run(name, n=100, block=32, show_pass=1, backend="model"))[0]
        for name in ("welford", "argmax")
    )
    assert "each load 3 values" in welford and "each load 2 values" in argmax


def test_the_online_softmax_shows_how_it_rescales_a_total():
    caption = captions(explore.run("online-softmax", backend="model"))[1]
    assert "totals[0] becomes 1 × exp(7 − max(3, 7)) + 1 × exp(3 − max(3, 7)) = 1.018316" in caption


def test_a_bank_conflict_names_two_threads_and_their_bank():
    report = explore.run("interleaved-strided", n=64, block=64, backend="model")
    assert "Threads 0 and 16 both want bank 0 of shared memory" in captions(report)[1]
    assert busiest_request(report.trace, report.story.steps[1])[1].tolist() == [2, 0] * 16


def test_padding_is_not_counted_or_drawn_as_data():
    report = explore.run(n=20_000, block=256, show_block=78, backend="model")
    assert captions(report)[0] == (
        "Threads 0 to 31 each copy one value from global memory into shared memory. "
        "224 more cells are padded with 0."
    )
    scenes, work = StepScenes(report, ALONE), report.story.strips[1]
    for step in (0, 1):
        inks = scenes.cells.after(step, "values", reads=True).inks[work.first : work.slots.stop]
        assert (inks == "padding").tolist() == [False] * 32 + [True] * 224


def test_a_number_that_is_made_of_garbage_is_said_to_be():
    faulty, fixed = (
        captions(lesson("unwritten-tail", fixed=each, backend="model")) for each in (False, True)
    )
    assert re.search(r"The \d+ in cells\[4\] is made from an unknown value", faulty[1])
    assert "unknown" not in " ".join(fixed)


def test_an_atomic_that_adds_a_count_of_lanes_is_a_step():
    source = """__global__ void bins(const int* x, int* out) {
        unsigned same = __match_any_sync(~0u, x[threadIdx.x]);
        if (threadIdx.x == __ffs(same) - 1) atomicAdd(out + x[threadIdx.x], __popc(same));
    }"""
    report = checker.check(source, n=32, block=32, data="digits", backend="model", seconds=120)
    step = report.story.steps[-1]
    assert (step.kind, step.active_threads) == ("atomic", len(set(report.trace.inputs)))


def test_exp_of_a_negated_double_is_one_step_whose_insides_cannot_overflow():
    source = """__global__ void squash(const double* x, double* out) {
        double large = 80 * x[threadIdx.x] - 719;
        atomicAdd(out, 1 / (1 + exp(-large)));
    }"""
    report = checker.check(source, n=32, block=32, data="digits", backend="model", seconds=120)
    names = [step.name for step in report.story.steps]
    assert "exp" in names and "compute" not in names and not report.findings

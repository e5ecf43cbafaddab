"""Every starter and wrong edit fails, and every solution passes, with the compiler and without."""

from functools import partial

import pytest

from reduction_lab.engine.compiler.numba.built_in import compiler_version
from reduction_lab.engine.core.errors import CompileError, LabError
from reduction_lab.engine.own.checker.shipped import survey_shipped
from reduction_lab.engine.teaching.grading.marking import mark_compiled
from reduction_lab.engine.teaching.workshop import EXERCISES, mark, mark_edit
from reduction_lab.engine.teaching.workshop.exercises import lettered
from reduction_lab.engine.teaching.workshop.scenes import scene

needs_compiler = pytest.mark.skipif(not compiler_version(), reason="numba-cuda is not installed")

# What stops the starter, and then each edit; None passes.
CAUSES = {
    "finish-the-tree": ["wrong-result", "oob-shared", "race-shared", None, "wrong-result"],
    "one-total": ["race-global", "race-global", None, "race-global", "wrong-result"],
    "mend-the-max": ["wrong-result", "wrong-result", "uninit-read", "wrong-result", None],
    "mend-the-barrier": ["barrier-divergence", None, "race-shared", "race-shared", "barrier-divergence"],
    "stride-the-grid": ["wrong-result", "wrong-result", "wrong-result", None, "wrong-result"],
    "mend-the-scan": ["race-shared", "barrier-divergence", None, "race-shared", "race-shared"],
}
ANSWERS = [
    pytest.param(exercise, edit, cause, id=f"{name}-{letter}")
    for name, exercise in EXERCISES.items()
    for (letter, edit), cause in zip(
        {"starter": None, **lettered(exercise)}.items(), CAUSES[name], strict=True
    )
]
TREE = EXERCISES["finish-the-tree"]
FIRST_ANSWER = TREE.trials[0].data.values(8, "float32").sum()
LOADED = TREE.starter[: TREE.starter.index("    stride = ")]


def assert_marked(marking, edit, cause):
    assert marking.passed == bool(edit and edit.solves) == (cause is None)
    assert marking.exit_status == (1 if cause else 0)
    kinds = [finding.kind for finding in marking.report.findings]
    assert cause in kinds if cause else not kinds


@pytest.mark.parametrize(("exercise", "edit", "cause"), ANSWERS)
def test_ready_made_edits_without_the_compiler(exercise, edit, cause, no_compiler):
    """A wrong one is run only as far as its first failure, which is the one that is shown."""
    compiler = partial(survey_shipped, exercise.edited(edit))
    assert_marked(mark_compiled(exercise, compiler, "model", None, every=False), edit, cause)


def test_an_edit_gets_a_mark_for_every_input(no_compiler):
    marking = mark_edit(EXERCISES["one-total"], None, backend="model")
    assert [bool(each.fault) for each in marking.marks] == [each.trial.covering > 1 for each in marking.marks]
    assert len(marking.marks) == 8


@needs_compiler
@pytest.mark.parametrize(
    ("exercise", "edit", "cause"), [each for each in ANSWERS if each.id.endswith("starter")]
)
def test_the_same_code_typed_in(exercise, edit, cause):
    source = exercise.edited(edit) if edit else exercise.starter
    assert_marked(mark(exercise, source, backend="model", every=False), edit, cause)


@needs_compiler
@pytest.mark.parametrize(
    ("ending", "fault"),
    [
        (f"    if t == 0:\n        partials[cuda.blockIdx.x] = {FIRST_ANSWER}\n", "Inputs are dropped"),
        ("    cuda.atomic.add(partials, cuda.blockIdx.x, shared[t])\n", "Correct, but not a tree"),
        (
            "    if t == 0:\n        for k in range(1, cuda.blockDim.x):\n"
            "            shared[0] += shared[k]\n"
            "        partials[cuda.blockIdx.x] = shared[0]\n",
            "Correct, but not a tree",
        ),
    ],
    ids=["the first answer typed in", "atomics", "one thread's loop"],
)
def test_short_cuts_fail(ending, fault):
    marking = mark(TREE, LOADED + ending, backend="model", every=False)
    assert marking.exit_status == 1 and marking.shown.fault.startswith(fault)


@needs_compiler
@pytest.mark.parametrize(
    ("name", "right", "lucky", "caught_by"),
    [
        ("mend-the-max", "-math.inf", "-1e35", "A last block that is not full"),
        ("mend-the-max", "-math.inf", "float32(-3.4028235e38)", "Nothing but minus infinity"),
        ("finish-the-tree", "else float32(0)", "else float32(1e-30)", "Nothing but zeros"),
        ("one-total", "array(0,", "array(512,", "The largest block"),
        ("mend-the-barrier", "cuda.blockDim.x // 2", "min(cuda.blockDim.x // 2, 256)", "The largest block"),
        ("stride-the-grid", "while i < values.size", "while i < min(values.size, 4096)", "Many values, far"),
    ],
)
def test_nearly_right_is_wrong(name, right, lucky, caught_by):
    exercise = EXERCISES[name]
    marking = mark(
        exercise, exercise.edited(exercise.solution).replace(right, lucky), backend="model", every=False
    )
    assert not marking.passed and marking.shown.trial.title.startswith(caught_by)


@needs_compiler
def test_another_tree_in_another_language_passes():
    source = """
    __global__ void sum(const float* in, float* out, int n) {
        extern __shared__ float cells[];
        int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
        cells[t] = i < n ? in[i] : 0;
        for (int stride = 1; stride < blockDim.x; stride *= 2) {
            __syncthreads();
            if (t % (2 * stride) == 0) cells[t] += cells[t + stride];
        }
        if (t == 0) out[blockIdx.x] = cells[0];
    }"""
    assert mark(TREE, source, backend="model").passed


@needs_compiler
@pytest.mark.parametrize(
    ("rounds", "fault"),
    [
        (
            "    spare = cuda.shared.array(1024, float32)\n    stride = 1\n"
            "    while stride < cuda.blockDim.x:\n"
            "        spare[t] = shared[t] + shared[t - stride] if t >= stride else shared[t]\n"
            "        cuda.syncthreads()\n        shared, spare, stride = spare, shared, 2 * stride\n",
            "",
        ),
        (
            "    if t == 0:\n        for k in range(1, values.size):\n"
            "            shared[k] += shared[k - 1]\n    cuda.syncthreads()\n",
            "Correct, but not a tree",
        ),
    ],
    ids=["two arrays", "one thread's loop"],
)
def test_other_answers_to_the_scan(rounds, fault):
    scan = EXERCISES["mend-the-scan"]
    loaded, _, rest = scan.starter.partition("    stride = 1")
    marking = mark(scan, loaded + rounds + rest.partition("stride *= 2\n")[2], backend="model")
    assert marking.shown.fault.partition(":")[0] == fault


@needs_compiler
def test_a_typo_names_its_line_and_no_option():
    with pytest.raises(LabError) as refusal:
        mark(TREE, TREE.starter.replace("= shared[0]", "= shard[0]"))
    assert refusal.value.line == 18
    assert "shard" in refusal.value.message and "--" not in refusal.value.message


def test_typed_code_without_the_compiler_points_to_the_edits(no_compiler):
    with pytest.raises(CompileError, match="numba-cuda.*ready-made edits"):
        mark(TREE, TREE.starter)


def test_the_scan_to_fix_shows_the_totals_that_are_too_large():
    marking = mark_edit(EXERCISES["mend-the-scan"], None, backend="model")
    shown = scene("mend-the-scan", backend="model")
    (report,) = shown.reports
    assert marking.report.correct and not report.correct
    assert all(report.result[index] > report.expected[index] for index in report.comparison.wrong)
    assert "It should give" in shown.json

"""The launch that a lesson shows is the launch that runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reduction_lab.engine.compiler.numba.shipped import shipped
from reduction_lab.engine.core.plan import Buffer
from reduction_lab.engine.teaching.lessons import LESSONS, SYMPTOMS, Case, recipes
from reduction_lab.engine.teaching.lessons.case import opening_cases
from reduction_lab.engine.teaching.lessons.launching import launched

FROM_FILES = [case for case in opening_cases() if not case.variant.algorithm]


def shapes(name, **settings):
    plan, _ = Case.of(name, **settings).plan()
    return [(launch.blocks, launch.threads, launch.shared_bytes) for launch in plan.launches]


def test_the_bytes_come_from_the_fourth_slot():
    assert shapes("missing-shared-size") == [(79, 256, 0), (1, 256, 0)]
    assert shapes("missing-shared-size", variant="wrong-slot") == [(79, 256, 0), (1, 256, 0)]
    assert shapes("missing-shared-size", fixed=True) == [(79, 256, 1024), (1, 256, 1024)]
    assert shapes("short-shared-size") == [(1, 64, 256)]
    assert shapes("short-shared-size", fixed=True) == [(1, 64, 512)]


def test_a_number_in_the_streams_slot_is_owned_up_to():
    _, notes = Case.of("missing-shared-size", variant="wrong-slot").plan()
    assert "gives 1024 as its stream" in notes[0] and "TypeError" in notes[0]
    assert Case.of("missing-shared-size").plan()[1] == ()


def test_editing_the_launchs_text_changes_the_plan():
    lesson = LESSONS["missing-shared-size"]
    source = lesson.source(lesson.fixes[0]).replace("threads * 4", "threads * 12")
    values = Buffer("", "float32", (10,), "input", 1)
    made = launched(source, "launch", values, 16, lambda recipe: recipe.kernel(""))
    assert [(launch.shared_bytes, launch.kernel.source) for launch in made.launches] == [(192, source)]


@pytest.mark.parametrize(("fixed", "in_place"), [(False, [False, True, True]), (True, [False] * 3)])
def test_only_the_fault_passes_one_array_twice(fixed, in_place):
    plan, _ = Case.of("in-place-second-pass", fixed).plan()
    assert [launch.args[0].buffer == launch.args[1].buffer for launch in plan.launches] == in_place
    assert [plan.shape(launch.args[1]) for launch in plan.launches] == [(32,), (4,), (1,)]


@given(st.sampled_from(FROM_FILES), st.data())
def test_no_offered_size_needs_a_compiler(case, data):
    sizes = case.lesson.sizes
    block = data.draw(st.sampled_from(sizes.blocks))
    n = block if sizes.one_block else data.draw(st.integers(2, sizes.most))
    asked = []
    Case.of(case.lesson.name, variant=case.variant.name, n=n, block=block).plan(
        lambda recipe: asked.append(recipe) or recipe.kernel("")
    )
    assert asked and set(asked) <= set(recipes())
    assert all(recipe.key in shipped() for recipe in asked)


def test_the_sizes_that_a_lesson_names_are_on_offer():
    for name, lesson in LESSONS.items():
        for n, block in (*lesson.sizes.also_recorded, *lesson.sizes.tried):
            assert Case.of(name, n=n, block=block).n == n


def test_every_lesson_can_be_reached_from_a_symptom():
    assert {name for symptom in SYMPTOMS.values() for name, _ in symptom.causes} == set(LESSONS)

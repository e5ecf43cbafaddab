"""What a kernel is said to have computed is read off its run, and holds on data that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.computed import describe
from reduction_lab.engine.core.expression import evaluate
from reduction_lab.engine.core.plan import Answer
from reduction_lab.tests.backends.model.computed.calls import Call, calls_in, each_call, needs_compiler

pytestmark = needs_compiler
CALLS = {call.name: call for call in calls_in("described.cu")}


@each_call("described.cu")
def test_a_kernel_is_described_and_its_formula_gives_its_output(call):
    plan, scalars = call.plan()
    description = describe(plan, scalars)
    assert (description.sentence, description.formula) == (call.facts["says"], call.facts.get("formula"))
    if description.formula:
        given = evaluate(description.formula, scalars | {b.name: b.values() for b in plan.inputs})
        outputs = [b for b in plan.buffers if b.role == "output"] or plan.buffers[-1:]
        for buffer, expected in zip(outputs, given if isinstance(given, tuple) else [given], strict=True):
            found = model.answer(replace(plan, answer=Answer.at(buffer.name, "vector", expected.size)))
            np.testing.assert_allclose(found, expected.ravel(), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "any_data"),
    [("relu", True), ("softmax", True), ("masked_copy", False), ("histogram", False), ("halvings", False)],
)
def test_it_knows_whether_the_data_decided_an_access(name, any_data):
    assert describe(*CALLS[name].plan()).any_data is any_data


@pytest.mark.parametrize(
    ("kind", "code", "formula"),
    [
        ("float", "__expf(X) + cosf(X)", "np.cos(x) + np.exp(x)"),
        ("float", "powf(X, 2)", "x ** 2"),
        ("float", "X > 1e6f ? 0 : X", "np.where(x <= 1000000, x, 0)"),
        ("double", "log(X) * erf(X)", "np.log(x) * np.erf(x)"),
        ("int", "X / 7", "np.trunc(x / 7)"),
        ("int", "X % 7", "np.fmod(x, 7)"),
    ],
)
def test_inlined_functions_and_ways_that_no_thread_takes_are_in_the_formula(kind, code, formula):
    source = f"__global__ void k(const {kind}* x, {kind}* y) {{ y[I] = {code.replace('X', 'x[I]')}; }}"
    call = Call("k", source, {"call": "grid=2 block=32 x=input[64] y=output[64]"})
    assert describe(*call.plan()).formula == formula


def test_a_max_that_is_padded_with_zeros_is_told_from_one_that_is_not():
    call = CALLS["block_maxima"]
    padded = replace(call, source=call.source.replace("-INFINITY", "0"))
    assert describe(*padded.plan()).sentence.endswith("Cells outside `x` count as 0.")


def test_a_large_launch_gets_a_short_true_sentence():
    facts = {"call": "grid=8192 block=128 a=2.5 x=input[1048576]:ones y=input[1048576]:ones n=1048576"}
    description = describe(*replace(CALLS["saxpy"], facts=facts).plan())
    assert description.sentence.startswith("It reads `x` and `y` and writes `y`. This launch is too large")
    assert (description.formula, description.any_data) == (None, False)

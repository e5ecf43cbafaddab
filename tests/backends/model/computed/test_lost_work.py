"""Lost work is found with no reference, and a wrong value is traced to the line where it goes wrong."""

from dataclasses import replace

import pytest

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends.execute import execute
from reduction_lab.engine.core.expression import evaluate
from reduction_lab.engine.core.plan import Answer
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.problems.framing import Framing
from reduction_lab.engine.core.problems.user_reference import problem_of
from reduction_lab.tests.backends.model.computed.calls import calls_in, each_call, needs_compiler

pytestmark = needs_compiler


def findings_of(plan):
    return Report(execute(plan, backend="model")).findings


def audited(call, is_known=True):
    plan, _ = call.plan(audit_lost_work=True)
    buffers = (replace(b, told=b.size * is_known, start_is_known=is_known) for b in plan.buffers)
    return replace(plan, buffers=tuple(buffers))


def assert_found(call, findings):
    marked = [number for number, line in enumerate(call.source.splitlines(), 1) if "HERE" in line]
    said = [(f.line, f"{f.headline}: {f.what}") for f in findings]
    assert any(line in marked and call.facts["finds"] in words for line, words in said), (marked, said)


@each_call("lost.cu")
def test_lost_work_is_found_and_correct_kernels_are_left_alone(call):
    findings = findings_of(audited(call))
    if "finds" in call.facts:
        assert_found(call, findings)
    else:
        assert [finding.what for finding in findings] == []


@pytest.mark.parametrize("name", ["grid_rounds_down", "remainder_forgotten", "max_into_zero"])
def test_an_assumed_size_or_start_is_never_blamed(name):
    call = next(call for call in calls_in("lost.cu") if call.name == name)
    assert not findings_of(audited(call, is_known=False))


@pytest.mark.parametrize(
    ("call", "by"),
    [
        pytest.param(call, by, id=f"{call.name}-{by}")
        for call in calls_in("wrong.cu")
        for by in ("expect", "op")
        if by in call.facts
    ],
)
def test_a_wrong_value_is_blamed_on_the_line_where_it_goes_wrong(call, by):
    plan, _ = call.plan()
    names, out = [buffer.name for buffer in plan.inputs], plan.buffers[-1]
    plan = replace(plan, answer=Answer.at(out.name, "vector" if out.size > 1 else "value", out.size))
    if by == "op":
        shape = plan.inputs[0].shape
        framing = Framing("row", shape[1]) if shape[1:] else Framing()
        plan = replace(plan, problem=problems()[call.facts["op"]], framing=framing)
    else:

        def reference(*inputs):
            return evaluate(call.facts["expect"], dict(zip(names, inputs, strict=True)))

        plan = replace(plan, problem=problem_of(reference, [buffer.values() for buffer in plan.inputs]))
    assert_found(call, findings_of(plan)[:1])

"""The CPU model, held to what an H100 recorded. See tests/gpu/fixtures.py."""

from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends import gpu, model
from reduction_lab.engine.backends.execute import execute
from reduction_lab.tests.figures import truth
from reduction_lab.tests.gpu import fixtures, instructions

CORRECT = [name for name in fixtures.NAMES if name not in ("every-access", "fault")]


@pytest.fixture
def replay(monkeypatch):
    """Execute a fixture's plan with the recording in the GPU's place."""

    def report(name, edit=lambda run: run):
        if name not in CORRECT:
            pytest.importorskip("numba_cuda")
        plan, shown, run = fixtures.load(fixtures.RUNS / f"{name}.npz")
        monkeypatch.setattr(gpu, "find_device", lambda: gpu.Device(run.device, (9, 0), 0, 0, 0, 0, (13, 0)))
        monkeypatch.setattr(gpu, "run", lambda *_, **__: edit(run))
        return Report(execute(plan, backend="gpu", shown=shown, thorough=True)), plan, run

    return report


@pytest.mark.parametrize("name", CORRECT)
def test_the_model_agrees_cell_for_cell(replay, name):
    report, plan, run = replay(name)
    agreement = report.trace.gpu.agreement
    assert "H100" in report.trace.origin.label
    assert (report.correct, report.findings, agreement.differing) == (True, (), 0)
    assert agreement.compared > len(run.log.site) / 2
    # Float atomics round differently in each order, and a GPU's exp is approximate.
    if name not in ("atomic", "softmax", "online-softmax"):
        alone = execute(plan, backend="model", shown=report.trace.shown)
        assert alone.result == run.result
        for modelled, recorded in zip(alone.passes, run.partials, strict=True):
            np.testing.assert_array_equal(modelled.partials, recorded)


@pytest.mark.parametrize("name", CORRECT)
def test_each_result_drawn_from_the_record_follows_from_its_operands(replay, name):
    report = replay(name)[0]
    assert truth.check(report)[1] or name == "atomic"
    assert not any(step.odd_reads for step in report.story.steps)


@pytest.mark.parametrize("name", ["sequential", "warp-shuffle", "two-passes"])
def test_a_model_run_with_the_gpus_very_values_is_not_replayed(replay, monkeypatch, name):
    runs, run = [], model.run
    monkeypatch.setattr(
        model, "run", lambda *args, **more: runs.append(more.get("log")) or run(*args, **more)
    )
    assert replay(name)[0].trace.gpu.agreement.compared and runs == [None]


def test_calls_vectors_and_guards_agree_too(replay):
    report, _, run = replay("every-access")
    assert report.trace.gpu.model_result == run.result
    assert report.trace.gpu.agreement.differing == 0 < report.trace.gpu.agreement.compared


def test_one_changed_value_is_noticed_and_is_the_one_shown(replay):
    def edit(run):
        bits = run.log.bits.copy()
        bits[bits == np.float64(2016).view("u8")] = np.float64(2017).view("u8")
        return replace(run, log=replace(run.log, bits=bits))

    report, _, _ = replay("0-to-63", edit)
    assert report.trace.gpu.agreement.differing > 0
    assert report.to_json()["steps"][-1]["shared"][0] == 2017


def test_a_real_fault_is_explained_by_the_model(replay):
    report, _, _ = replay("fault")
    assert report.trace.gpu.error.startswith("CUDA_ERROR_ILLEGAL_ADDRESS")
    assert (report.trace.origin.kind, report.findings[0].kind) == ("model", "oob-shared")


def test_single_instructions_give_the_hardwares_bits():
    with np.load(fixtures.INSTRUCTIONS) as file:
        recorded = dict(zip(file["cases"].tolist(), file["results"], strict=True))
    assert recorded.keys() == instructions.CASES.keys()
    wrong = {
        case: differences[:3]
        for case, bits in recorded.items()
        if (differences := instructions.differences(case, bits, model.answer(instructions.plan(case))))
    }
    assert wrong == {}

"""Every lesson on the GPU, from one process: a fault costs a worker, and the next run works."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab.engine.figures.charts.histogram import Runs
from reduction_lab.engine.teaching.lessons import LESSONS, lesson

REPEATS = 20


@pytest.mark.parametrize("name", [name for name, each in LESSONS.items() if each.has_bug])
def test_the_fault_is_found_whatever_the_gpu_does_and_then_the_fix_runs(name, device):
    fault = lesson(name, backend="gpu", repeats=REPEATS)
    runs = Runs.of(fault)
    assert fault.exit_status == 1 and fault.findings
    assert runs.origin.label == f"GPU: {device.name}"
    assert "The CPU model does" in runs.explanation if runs.outcome.error else runs.total == REPEATS

    for fix in LESSONS[name].fixes:
        report = lesson(name, variant=fix.name, backend="gpu", repeats=REPEATS)
        assert (report.trace.origin.kind, report.exit_status) == ("gpu", 0)
        assert Runs.of(report).headline == f"Correct {REPEATS} times"
        assert report.trace.gpu.agreement.compared


def test_the_racy_accumulator_loses_its_updates():
    assert Runs.of(lesson("racy-accumulator", backend="gpu", repeats=REPEATS)).wrong == REPEATS


@pytest.mark.parametrize("name", ["half-total-stalls", "variance-cancels", "softmax-overflow", "argmax-ties"])
def test_a_fault_of_arithmetic_gives_the_models_answer_on_every_run(name):
    on_gpu, on_model = lesson(name, backend="gpu", repeats=REPEATS), lesson(name, backend="model")
    assert repr(on_gpu.trace.gpu.histogram) == repr(((on_model.result, REPEATS),))
    assert on_gpu.findings[0].line == on_model.findings[0].line


@pytest.mark.parametrize("order", ["serial", "tree"])
def test_a_fixed_order_gives_the_models_bits_on_every_run(order):
    on_gpu = lesson("float-order", variant=order, backend="gpu", repeats=REPEATS)
    assert on_gpu.trace.gpu.histogram == (
        (lesson("float-order", variant=order, backend="model").result, REPEATS),
    )


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("missing-shared-size", "The CPU model does"),
        ("missing-barrier", "No barrier"),
        ("scan-in-place", "A scan with"),
    ],
)
def test_the_page_runs_a_fault_and_its_fix_here(name, words, device):
    page = AppTest.from_file(str(Path(__file__).parents[2] / "pages" / "clinic.py"), default_timeout=120)
    page.query_params.update(lesson=name, stage="reveal")
    page.run()
    assert not page.exception
    assert page.selectbox(key="clinic-schedule").value == "gpu"
    assert any(words in element.value for element in (*page.markdown, *page.subheader))
    charts = " ".join(chart.proto.spec for chart in page.get("plotly_chart"))
    assert "Correct 200 times" in charts and f"GPU: {device.name}" in charts

from dataclasses import replace

import pytest

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.trace.data import DeviceOutcome, Origin
from reduction_lab.engine.figures.charts.histogram import MOST_BARS, Runs, histogram_figure
from reduction_lab.engine.teaching.lessons import lesson

MOCK = Origin("recording", "Mock <b>GPU</b>", "2026-01-01")


def runs(*histogram, name="racy-accumulator", fixed=False, error=""):
    return Runs(lesson(name, fixed, backend="model"), DeviceOutcome(error, histogram=histogram), MOCK)


@pytest.mark.parametrize(
    ("histogram", "fixed", "headline"),
    [
        ([(256.0, 186), (255.0, 14)], False, "Wrong in 14 of 200 runs"),
        ([(256.0, 200)], False, "Correct 200 times, but the kernel still has a bug"),
        ([(256.0, 200)], True, "Correct 200 times"),
    ],
)
def test_the_headline(histogram, fixed, headline):
    assert runs(*histogram, fixed=fixed).headline == headline


def test_the_right_answer_has_a_place_when_it_never_came():
    bars = runs((2.0, 50), (1.0, 150)).bars
    assert [(b.label, b.runs, b.correct) for b in bars] == [
        ("1", 150, False),
        ("2", 50, False),
        ("256", 0, True),
    ]


def test_many_answers_are_pooled_and_no_run_is_lost():
    bars = runs(*((float(value), 2) for value in range(200, 299)), (float("nan"), 2)).bars
    assert len(bars) == MOST_BARS + 2
    assert sum(bar.runs for bar in bars) == 200
    assert sum(bar.runs for bar in bars if bar.correct) == 2


def test_the_figure_counts_the_runs_and_names_their_origin():
    figure = histogram_figure(runs((256.0, 186), (255.0, 14)), "dark")
    assert {trace.name: trace.y for trace in figure.data} == {"✓ correct": (186,), "✗ wrong": (14,)}
    title, about, origin = figure.layout.title.subtitle.text.split("<br>")
    assert title.endswith("(the fault)") and about == "256 float32 values, 256 threads per block, ones"
    assert origin == "Recording: Mock &lt;b&gt;GPU&lt;/b&gt;, 2026-01-01"


def test_a_cuda_error_is_explained_from_the_model_and_credited_to_the_gpu():
    report = lesson("short-shared-size", backend="model")
    assert Runs.of(report) is None
    failed = Runs.of(Report(replace(report.trace, gpu=DeviceOutcome("illegal address", device="Mock"))))
    assert failed.origin.label == "GPU: Mock"
    assert report.findings[0].what in failed.explanation

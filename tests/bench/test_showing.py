"""BenchmarkResults as people get them: the ladder, the recording, the command and the Speed page."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab.engine import bench
from reduction_lab.engine.analysis.timings import ladder
from reduction_lab.engine.core.errors import LimitError
from reduction_lab.engine.core.trace.data import Origin
from reduction_lab.engine.figures.charts import speed
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.pages.widgets.speed import benchmark as widgets

PAGE = Path(__file__).parents[2] / "pages" / "speed.py"


def results_of(times, spread=0.01):
    rows = tuple(
        bench.Measurement(name, 1000, 256, "float32", "sum", 4000, us, us - spread, us + spread, 9, 5.0)
        for name, us in zip(ladder.LADDER, times, strict=False)
    )
    return bench.BenchmarkResults(
        Origin("gpu", "Test card", "2030-01-02"), "bench", "float32", "sum", rows, (), (), None
    )


def test_each_rung_is_judged_against_the_one_before():
    results = results_of([8.0, 4.0, 3.96, 5.0])
    rungs = ladder.rungs(results, 1000)
    assert [rung.helps for rung in rungs] == [None, True, False, False]
    assert (rungs[1].step, rungs[3].total, rungs[1].measurement.gb_per_s) == (2.0, 1.6, 1.0)
    assert ladder.remarks(results, 1000) == [
        "sequential brings no clear gain here (1.01×). It gave Harris 2.01×.",
        "first-add is slower than the rung before here (0.79×). It gave Harris 1.78×.",
    ]


def test_a_gain_within_the_spread_is_no_gain():
    assert ladder.rungs(results_of([8.0, 7.0], spread=0.6), 1000)[1].helps is False


def test_saved_results_come_back_as_a_recording():
    results = results_of([8.0, 4.0])
    again = bench.BenchmarkResults.recorded(json.loads(json.dumps(results.to_json())))
    assert again == replace(results, origin=Origin("recording", "Test card", "2030-01-02"))


@pytest.mark.parametrize("name", CATALOGUE)
def test_without_a_gpu_a_time_is_the_nearest_recorded_one(no_gpu, name):
    timed = bench.time_of(name, 1000, 64, "int32")
    assert (timed.origin.kind, timed.exact) == ("recording", False)
    only_size = CATALOGUE[name].problem and not CATALOGUE[name].vectors
    assert (timed.measurement.name, timed.measurement.n) == (name, 2**26 if only_size else 1024)


def test_a_recorded_case_is_found_exactly(no_gpu):
    timed = bench.time_of("sequential", 2**24, 64)
    assert timed.exact and timed.measurement.case == bench.BenchmarkCase("sequential", 2**24, 64)


def test_the_charts_draw_the_measurements_and_name_their_origin():
    results = bench.recording()
    measured = results.at(2**22)
    bars = speed.ladder_figure(results, 2**22)
    drawn = {name: value for trace in bars.data for name, value in zip(trace.y, trace.x, strict=True)}
    assert set(ladder.LADDER) < set(drawn)
    assert drawn == {name: measured[name].gb_per_s for name in drawn}
    times, blocks = speed.size_figure(results, "µs", "dark"), speed.block_figure(results)
    (line,) = (trace for trace in times.data if trace.name == "sequential")
    assert line.y[line.x.index(2**22)] == measured["sequential"].median_us
    assert blocks.data[0].x == (32, 64, 128, 256, 512, 1024)
    assert all(results.origin.label in figure.layout.title.subtitle.text for figure in (bars, times, blocks))


def test_without_a_gpu_the_command_shows_and_saves_the_labelled_recording(no_gpu, command, tmp_path):
    status, out, _ = command("bench", "-o", tmp_path / "times.csv")
    assert status == 0
    assert out.startswith("Recording: NVIDIA H100") and "nothing was measured here" in out
    rows = list(csv.DictReader(io.StringIO((tmp_path / "times.csv").read_text())))
    assert len(rows) == len(bench.recording().measurements)
    assert {row["origin"] for row in rows} == {"recording"}
    assert command("bench", "--json").json["origin"] == "recording"


@pytest.mark.parametrize(
    ("arguments", "words"), [(["--dtype", "int64"], "needs a GPU"), (["-o", "times.xls"], ".csv or .json")]
)
def test_the_command_refuses_what_it_cannot_give(no_gpu, command, arguments, words):
    status, out, err = command("bench", *arguments)
    assert (status, out) == (2, "")
    assert words in err


def page():
    app = AppTest.from_file(PAGE, default_timeout=60).run()
    assert not app.exception
    return app


def test_without_a_gpu_the_page_says_that_it_shows_a_recording(no_gpu):
    app, results = page(), bench.recording()
    label = app.info[0].value
    assert all(part in label for part in ("recording", "H100", results.origin.date, "reduction-lab bench"))
    assert [button.label for button in app.button] == ["Export"]
    app.selectbox[0].select(2**22).run()
    assert app.metric[0].value == f"{results.at(2**22)['single-pass'].gb_per_s:,.0f} GB/s"


def test_with_a_gpu_the_page_measures_on_request(card, monkeypatch):
    asked = []
    monkeypatch.setattr(widgets, "attempt", lambda *_, **options: asked.append(options) or results_of([8, 8]))
    app = page()
    assert not asked and "not measured yet" in app.info[0].value
    app.selectbox(key="speed-dtype").select("int64")
    app.button[0].click().run()
    assert not app.exception and not app.info
    assert [options["dtype"] for options in asked] == ["int64"]
    assert any("no clear gain" in text.value for text in app.markdown)


def test_a_failed_benchmark_leaves_a_message_and_the_recording(card, monkeypatch):
    def fail(*_, **__):
        raise LimitError("The card is full")

    monkeypatch.setattr(widgets, "attempt", fail)
    app = page().button[0].click().run()
    assert app.error[0].value == "The card is full"
    assert "recording" in app.info[0].value and app.button[0].label == "Measure this GPU"


def test_cancel_ends_the_benchmark(card, monkeypatch):
    asked = []
    monkeypatch.setattr(widgets, "attempt", lambda *_, **options: asked.append(options) or widgets.st.stop())
    app = page().button[0].click().run()
    assert app.button[0].label == "Cancel"
    app.button[0].click().run()
    assert (len(asked), app.button[0].label) == (1, "Measure this GPU")

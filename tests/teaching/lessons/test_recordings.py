"""A recording is shown only beside the settings and source that it was made with."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.core.comparison import judge
from reduction_lab.engine.core.trace.data import DeviceOutcome, Origin
from reduction_lab.engine.teaching.lessons import Case, Lesson, lesson
from reduction_lab.engine.teaching.lessons import recordings as module
from reduction_lab.engine.teaching.lessons.recordings import recorded_cases, recordings
from reduction_lab.engine.teaching.lessons.rounding import RoundingSurvey

ANSWERS = ((1.0, 197), (math.inf, 1), (2**60, 1), ((1.0, 2.0), 1))


@pytest.fixture
def mocked(monkeypatch, tmp_path):
    """A file written by `record` from a mock GPU."""
    trace = replace(lesson("unwritten-tail", backend="model").trace, gpu=DeviceOutcome(histogram=ANSWERS))
    monkeypatch.setattr(module, "lesson", lambda *_, **__: Report(trace))
    monkeypatch.setattr(
        module, "survey", lambda _: RoundingSurvey(Origin("gpu", "Mock"), (16,), {"tree": (0.5,)})
    )
    monkeypatch.setattr(module, "measure", lambda _: 1.5)
    (file := tmp_path / "recordings.json").write_text(json.dumps(module.record(), allow_nan=False))
    return recordings(file)


def test_no_file_means_no_recordings(tmp_path):
    assert recordings(tmp_path / "absent.json") is None


def test_what_is_written_comes_back_labelled_as_a_recording(mocked):
    assert mocked.of(Case.of("racy-accumulator")).histogram == ANSWERS
    assert mocked.origin.label.startswith("Recording: Mock, 20")
    assert (mocked.rounding.origin, mocked.rounding.errors) == (mocked.origin, {"tree": (0.5,)})


def test_other_settings_or_another_source_get_none(mocked, monkeypatch):
    for other in ({"n": 21}, {"block": 64}, {"data": "ones"}):
        assert mocked.of(Case.of("unwritten-tail", **other)) is None
    assert mocked.of(Case.of("unwritten-tail"))
    monkeypatch.setattr(Lesson, "source", lambda *_: "edited")
    assert mocked.of(Case.of("unwritten-tail")) is None


@pytest.mark.skipif(not module.FILE.exists(), reason="nothing is recorded")
def test_the_shipped_recordings_are_fresh_and_every_fix_was_right():
    for case in recorded_cases():
        outcome = recordings().of(case)
        assert outcome, f"{case.lesson.name} has changed. On a GPU, run: {module.COMMAND}"
        if case.variant.fixed:
            plan, _ = case.plan()
            reference = plan.reference()
            assert not outcome.error
            assert all(judge(result, reference, plan.dtype, 8).correct for result, _ in outcome.histogram)


def test_the_recorded_scan_was_right_in_one_warp_and_too_large_in_many():
    small, large = (Case.of("scan-in-place", block=block) for block in (8, 1024))
    assert [result for result, _ in recordings().of(small).histogram] == [small.expected]
    excess = np.array([result for result, _ in recordings().of(large).histogram]) - large.expected
    assert excess.min() == 0 < excess.max()

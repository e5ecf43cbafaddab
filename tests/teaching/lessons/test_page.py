"""The page's GPU section, with no recording, and with a mock GPU."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.trace.device import DeviceRun
from reduction_lab.engine.teaching.lessons.recordings import COMMAND
from reduction_lab.pages.widgets.clinic import more_runs
from reduction_lab.pages.widgets.clinic import settings as lesson_settings


@pytest.fixture
def open_lesson(monkeypatch):
    def in_this_process(function, doing="", again=0, **arguments):
        return function(**arguments)

    monkeypatch.setattr(lesson_settings, "compute", in_this_process)
    monkeypatch.setattr("reduction_lab.pages.widgets.render.paired_player", lambda *_, **__: None)

    def run(name, **link):
        page = AppTest.from_file(str(Path(__file__).parents[3] / "pages" / "clinic.py"), default_timeout=60)
        page.query_params.update(lesson=name, stage="reveal", **link)
        assert not page.run().exception
        return page

    return run


def test_with_no_gpu_and_no_recording_it_says_how_to_make_one(open_lesson, monkeypatch):
    monkeypatch.setattr(gpu, "find_device", lambda: gpu.Absent("No driver.", "Install one."))
    monkeypatch.setattr(more_runs, "recordings", lambda: None)
    page = open_lesson("unwritten-tail", n="32")
    assert COMMAND in page.info[0].value and not page.get("plotly_chart")
    assert any("the fault does not happen" in caption.value for caption in page.caption)


def test_a_cuda_error_is_shown_and_explained_beside_the_fixs_histogram(open_lesson, monkeypatch):
    def mock_run(plan, shown, repeats=1, **_):
        reference, inputs = plan.reference(), plan.inputs[0].values()
        if plan.settings["variant"] == "faulty":
            return DeviceRun("Mock", reference, inputs, error="an illegal address")
        return DeviceRun("Mock", reference, inputs, result=2016.0, answers=(2016.0,) * repeats)

    monkeypatch.setattr(gpu, "find_device", lambda: object.__new__(gpu.Device))
    monkeypatch.setattr(gpu, "run", mock_run)
    page = open_lesson("short-shared-size")
    assert page.error[0].value == "an illegal address"
    assert any("The CPU model does" in each.value and "Thread 32" in each.value for each in page.markdown)
    (chart,) = page.get("plotly_chart")
    assert "Correct 200 times" in chart.proto.spec and "GPU: Mock" in chart.proto.spec

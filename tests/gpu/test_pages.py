"""The paths that only a GPU has, from a page's buttons or from a paste. No test here judges a time."""

import re
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from reduction_lab.engine.backends import gpu
from reduction_lab.engine.core.errors import CompileError
from reduction_lab.engine.own.checker.run import check
from reduction_lab.pages.widgets import jobs
from reduction_lab.pages.widgets.speed import benchmark

PAGES = Path(__file__).parents[2] / "pages"
PATIENCE = 180

SUM = """
__global__ void block_sum(const float* in, float* out, int n) {
    SHARED
    float* cells = room + FIRST;
    int t = threadIdx.x;
    cells[t] = in[t];
    DETOUR
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) cells[t] += cells[t + stride];
    }
    if (t == 0) out[0] = cells[0];
}"""
BEYOND_48_KB = 16 * 1024
"""In floats."""


def opened(page, **link):
    app = AppTest.from_file(str(PAGES / f"{page}.py"), default_timeout=PATIENCE)
    app.query_params.update(link)
    assert not app.run().exception
    return app


def press(app, label):
    next(button for button in app.button if re.match(label, button.label)).click()
    assert not app.run().exception


def charts(app):
    return " ".join(chart.proto.spec for chart in app.get("plotly_chart"))


def test_speed_cancels_a_measurement_and_then_makes_one(device, monkeypatch):
    app = opened("speed")
    assert "not measured yet" in app.info[0].value

    running = []

    def interrupt(status, doing):
        """A click ends the waiting script. AppTest cannot click during a run, so this ends it."""
        if status.fraction:
            running.extend(jobs.ROOM._running)
            st.stop()
        return 0, doing

    with monkeypatch.context() as waiting:
        waiting.setattr(jobs, "_bar", interrupt)
        press(app, "Measure this GPU")
    (job,) = running
    press(app, "Cancel")
    assert "not measured yet" in app.info[0].value and not app.error
    deadline = time.monotonic() + PATIENCE
    while job in jobs.ROOM._running and time.monotonic() < deadline:
        time.sleep(0.1)
    assert job not in jobs.ROOM._running and not job.done.is_set()

    monkeypatch.setattr(benchmark, "attempt", partial(jobs.attempt, max_n=64))
    app.selectbox(key="speed-op").set_value("max")
    press(app, "Measure this GPU")
    assert not app.error and not app.info
    assert f"GPU: {device.name}" in charts(app) and "The ladder: float32 max" in charts(app)


def test_compare_times_both_algorithms_live(device):
    def times(app):
        assert not app.exception and not app.error
        (table,) = [
            each.proto.body
            for each in app.get("html")
            if '<table class="rl-table rl-times' in each.proto.body
        ]
        assert table.count("GB/s") == 2 and f"GPU: {device.name}" in table and "Recording" not in table
        return table

    app = opened("compare", n="1000", dtype="int32", op="max")
    assert "max of 4,194,304 int32 values" in times(app)
    assert "max of 1,000 int32 values" in times(app.radio[0].set_value(0).run())


def test_a_lesson_whose_fault_kills_the_context_runs_again(device, monkeypatch):
    app = opened("clinic", lesson="missing-shared-size", stage="reveal")
    ask, fresh = jobs.ROOM.ask, []

    @contextmanager
    def noting(request):
        with ask(request) as ticket:
            if request.again:
                fresh.append(not ticket.wait(0))
            yield ticket

    monkeypatch.setattr(jobs.ROOM, "ask", noting)
    press(app, "Run both")
    assert fresh == [True, True]
    assert "CUDA_ERROR" in app.error[0].value.replace("\\", "")
    assert re.search(r"Correct \d+ times", charts(app)) and f"GPU: {device.name}" in charts(app)


def checked(detour="", shared="extern __shared__ float room[];", first=0, seconds=60):
    source = SUM.replace("SHARED", shared).replace("FIRST", str(first)).replace("DETOUR", detour)
    launch = {"n": 32, "block": 32, "grid": 1, "shared_bytes": 4 * (first + 32) if "extern" in shared else 0}
    task = {"op": "sum", "result": "first", "data": "arange"}
    return check(source, backend="gpu", repeats=3, seconds=seconds, **launch, **task)


def assert_right_on_the_gpu(report):
    assert (report.trace.origin.kind, report.result, report.exit_status) == ("gpu", 496, 0)


def test_a_paste_that_faults():
    report = checked("cells[t] += in[t + ((long long)n << 35)];")
    assert report.trace.gpu.error.startswith("CUDA_ERROR_ILLEGAL_ADDRESS")
    assert report.trace.origin.kind == "model" and "oob-global" in [each.kind for each in report.findings]
    assert_right_on_the_gpu(checked())


def test_a_paste_that_never_ends_is_kept_from_the_gpu():
    report = checked("while (((volatile float*)cells)[t] >= 0) {}", seconds=1)
    assert report.trace.unfinished and report.trace.gpu is None and report.exit_status
    assert_right_on_the_gpu(checked())


def test_a_paste_that_hangs_on_the_gpu_alone(monkeypatch):
    with monkeypatch.context() as impatient:
        impatient.setattr(gpu, "KERNEL_SECONDS", 1.0)
        # About 20 s of sleep, which the CPU model skips.
        report = checked(f"for (int i = 0; i < 2500; i++) {{ {'__nanosleep(1000000); ' * 8} }}")
    assert report.trace.gpu.error.startswith("The kernel hung")
    assert report.trace.origin.kind == "model" and "hung" in report.trace.origin.note
    assert_right_on_the_gpu(checked())


def test_a_paste_that_needs_more_than_48_kb(device):
    assert_right_on_the_gpu(checked(first=min(BEYOND_48_KB, device.shared_bytes // 4 - 32)))
    with pytest.raises(CompileError, match="shared"):
        checked(shared=f"__shared__ float room[{BEYOND_48_KB + 32}];", first=BEYOND_48_KB)
    assert_right_on_the_gpu(checked())

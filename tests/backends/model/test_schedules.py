import time
from dataclasses import replace

import numpy as np
import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.analysis.report import Report
from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.execute import execute, with_failing_schedule
from reduction_lab.engine.backends.model.machine import session
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.core.errors import InputError, LimitError
from reduction_lab.engine.core.plan import Answer
from reduction_lab.engine.core.problems import problems
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.tests.backends.model.plans import plan_of


def plan(algorithm="sequential", n=150, block=64):
    return explore.plan(algorithm, n, block, "int32", "sum", "arange", 0)


@pytest.mark.parametrize("name", SCHEDULES)
@pytest.mark.parametrize("algorithm", ["sequential", "unrolled-warp", "warp-shuffle", "single-pass"])
def test_a_correct_kernel_tells_one_story_under_every_schedule(algorithm, name):
    usual, other = (
        Report(execute(plan(algorithm), backend="model", schedule=s)) for s in (Schedule(), Schedule(name, 3))
    )
    assert other.result == 149 * 150 // 2 and not other.findings
    strides = [[step.stride for step in report.story.steps if step.stride] for report in (usual, other)]
    assert strides[0] == strides[1]


def test_blocks_beyond_the_first_batch_can_be_shown():
    report = Report(execute(plan(n=70_000, block=64), backend="model", shown=Shown(0, 1090)))
    assert report.to_json()["steps"][0]["shared"] == list(range(1090 * 64, 1091 * 64))


def test_progress_rises_and_can_cancel():
    class Cancel(Exception):
        pass

    seen = []

    def progress(fraction):
        seen.append(fraction)
        if fraction > 0:
            raise Cancel

    with pytest.raises(Cancel):
        execute(plan(n=200_000), backend="model", progress=progress)
    assert seen == sorted(seen) and 0 < seen[-1] < 1


def test_waiting_does_not_count_against_the_time_limit():
    naps = [1.1]
    trace = execute(
        plan(n=20_000), backend="model", seconds=1, progress=lambda _: naps and time.sleep(naps.pop())
    )
    assert not naps and trace.checked == "all"


def test_a_run_that_outgrows_its_memory_ends_with_a_message(monkeypatch):
    monkeypatch.setattr(session, "MAX_BYTES", 2**20)
    hoard = []
    trace = execute(plan(n=200_000), backend="model", progress=lambda _: hoard.append(b"x" * 2**26))
    assert trace.checked == "incomplete" and "GB of memory" in trace.unfinished


def test_refusals_name_the_allowed_values():
    with pytest.raises(LimitError, match=r"2\^22"):
        execute(plan(n=model.MAX_ELEMENTS + 1), backend="model")
    with pytest.raises(InputError, match="from 0 to 2"):
        execute(plan(), backend="model", shown=Shown(0, 3))
    with pytest.raises(InputError, match="lock-step"):
        Schedule("fastest")


def test_a_lucky_race_is_shown_going_wrong():
    pytest.importorskip("numba_cuda")
    body = """__shared__ float s[64]; int t = threadIdx.x; s[t] = in[t]; __syncthreads();
    for (int k = 32; k; k /= 2) if (t < k) ((volatile float *)s)[t] += ((volatile float *)s)[t + k];
    if (t == 32) out[0] = ((volatile float *)s)[0];"""
    racy = replace(
        plan_of(body, np.ones(64, np.float32), 64), problem=problems()["sum"], answer=Answer.at("out")
    )
    trace = with_failing_schedule(racy, execute(racy, backend="model"))
    failing = trace.failing_schedule
    assert trace.result == failing.expected == 64
    assert (
        execute(racy, backend="model", schedule=Schedule.parse(failing.schedule)).result
        == failing.value
        != 64
    )
    what = Report(trace).findings[0].what
    assert f"is {failing.value:g}, and should be 64" in what and f"“{failing.schedule}”" in what

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from reduction_lab.engine.core.errors import CompileError, LimitError, WorkerError
from reduction_lab.engine.core.worker import COMPILER, Worker, inside
from reduction_lab.tests.core.worker import jobs

ROOT = Path(__file__).parents[3]


class Stop(BaseException):
    """Like Streamlit's request to rerun, not an Exception."""


def stop(*_):
    raise Stop


@pytest.fixture
def worker():
    worker = Worker("test job", memory=200 * 2**20)
    yield worker
    worker.stop()


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_share_one_other_process(worker):
    assert worker.call(os.getpid) == worker.call(os.getpid) == worker.pid != os.getpid()
    assert worker.call(int, "ff", base=16) == 255
    assert (worker.call(inside), inside()) == ("test job", "")


def test_printing_cannot_corrupt_a_large_reply(worker):
    value = bytes(range(256)) * 20_000
    assert worker.call(jobs.noisy, value) == value


def test_errors_arrive_and_keep_the_process(worker):
    pid = worker.call(os.getpid)
    with pytest.raises(CompileError, match="No such name") as refused:
        worker.call(jobs.refuse)
    assert refused.value.line == 7
    with pytest.raises(WorkerError, match="ZeroDivisionError"):
        worker.call(divmod, 1, 0)
    with pytest.raises(WorkerError, match="SystemExit"):
        worker.call(sys.exit, 3)
    with pytest.raises(WorkerError, match="pickle"):
        worker.call(threading.Lock)
    with pytest.raises(LimitError, match="memory"):
        worker.call(bytearray, 2**60)
    assert worker.call(os.getpid) == pid


def test_progress_arrives_in_order_and_cancels_without_losing_the_process(worker):
    seen = []
    assert worker.call(jobs.count, 4, progress=seen.append) == 4
    assert seen == [0, 0.25, 0.5, 0.75]
    pid = worker.pid
    with pytest.raises(Stop):
        worker.call(jobs.count, 10_000, 0.001, progress=stop)
    assert worker.call(jobs.count, 2, progress=seen.append) == 2
    assert worker.pid == pid


def test_a_silent_job_is_cancelled_by_the_heartbeat(worker):
    pid = worker.call(os.getpid)
    with pytest.raises(Stop):
        worker.call(time.sleep, 60, heartbeat=stop)
    wait_until(lambda: gone(pid))
    assert worker.call(abs, -1) == 1


def test_a_missed_deadline_ends_the_process(worker):
    pid = worker.call(os.getpid)
    with pytest.raises(WorkerError, match=r"within 0\.2 s"):
        worker.call(time.sleep, 60, seconds=0.2)
    wait_until(lambda: gone(pid))
    assert worker.call(abs, -1) == 1


def test_a_limit_of_zero_is_still_a_limit(worker):
    with pytest.raises(WorkerError, match="within 0 s"):
        worker.call(time.sleep, 60, seconds=0)


def test_a_limit_on_computing_does_not_count_waiting(worker, monkeypatch):
    worker.computes = True
    monkeypatch.setattr("reduction_lab.engine.core.worker.worker.PATIENCE", 1000)
    assert worker.call(jobs.stamp, 0.6, seconds=0.3)
    with pytest.raises(WorkerError, match=r"within 0\.3 s"):
        worker.call(sum, range(10**12), seconds=0.3)
    monkeypatch.setattr("reduction_lab.engine.core.worker.worker.PATIENCE", 2)
    with pytest.raises(WorkerError, match=r"within 0\.3 s"):
        worker.call(time.sleep, 60, seconds=0.3)


def test_memory_is_limited(worker):
    with pytest.raises(LimitError, match=r"more than 0\.2 GB"):
        worker.call(jobs.hoard)
    assert worker.call(abs, -1) == 1


def test_a_crash_is_reported_and_not_tried_again(worker, tmp_path):
    with pytest.raises(WorkerError, match="died|access violation"):
        worker.call(jobs.crash, tmp_path / "tally")
    assert (tmp_path / "tally").read_text() == "x"
    assert worker.call(abs, -1) == 1


def test_a_process_killed_from_outside_costs_no_job(worker, tmp_path):
    psutil.Process(worker.call(os.getpid)).kill()
    assert worker.call(abs, -1) == 1
    assert worker.call(jobs.killed_the_first_time, tmp_path / "marker") == "second try"


def test_a_retired_process_is_replaced_by_a_warm_one():
    worker = Worker("warm job", warm=jobs.warm_up)
    first = worker.call(jobs.last_job)
    assert worker.pid not in (None, first)
    assert worker.call(os.getenv, "WARMED") == "warm job"
    worker.stop()


def test_threads_are_served_in_the_order_they_came(worker):
    release = threading.Event()
    with ThreadPoolExecutor(6) as threads:
        threads.submit(worker.call, jobs.count, 1, progress=lambda _: release.wait())
        stamps = []
        for place in range(1, 6):
            wait_until(lambda place=place: worker.load == place)
            stamps.append(threads.submit(worker.call, jobs.stamp, 0.02))
        with pytest.raises(Stop):
            worker.call(abs, -1, heartbeat=stop)
        release.set()
    times = [stamp.result() for stamp in stamps]
    assert times == sorted(times)
    assert worker.load == 0


def test_an_uninstalled_checkout_works_and_leaves_no_orphan(tmp_path):
    script = f"""
import os, sys, threading, time, types
sys.modules["elsewhere"] = types.ModuleType("elsewhere")
sys.modules["elsewhere"].__path__ = [{str(ROOT)!r}]
from elsewhere.engine.core import worker
assert worker.COMPILER.call(worker.inside) == "compiler"
print(worker.COMPILER.call(os.getpid), flush=True)
worker.COMPILER.call(time.sleep, 60, heartbeat=lambda: os._exit(0))
"""
    parent = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert parent.returncode == 0, parent.stderr
    wait_until(lambda: gone(int(parent.stdout)))


def test_a_job_reaches_its_parents_shared_worker(worker):
    pid = COMPILER.call(os.getpid)
    assert worker.call(jobs.relay, os.getpid) == pid
    assert COMPILER.call(jobs.relay, os.getpid) == pid
    seen = []
    assert worker.call(jobs.relay, jobs.count, 2, progress=seen.append) == 2
    assert seen == [0, 0.5]
    with pytest.raises(CompileError, match="No such name"):
        worker.call(jobs.relay, jobs.refuse)
    with pytest.raises(Stop):
        worker.call(jobs.relay, jobs.count, 100_000, 0.001, progress=stop)
    assert COMPILER.call(os.getpid) == pid


def test_stopping_from_another_thread_ends_the_call(worker):
    with pytest.raises(WorkerError, match="was stopped"):
        worker.call(jobs.count, 10_000, 1, progress=lambda _: threading.Thread(target=worker.stop).start())
    assert worker.pid is None

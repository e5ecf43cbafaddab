"""The room: fair, frugal, and proof against any one visitor."""

import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest

from reduction_lab.engine.core import worker
from reduction_lab.engine.core.errors import InputError, WorkerError
from reduction_lab.engine.server.jobs.cache import OVERHEAD, ByteCache
from reduction_lab.engine.server.jobs.request import JobRequest
from reduction_lab.engine.server.jobs.room import Limits, Room
from reduction_lab.tests.server.jobs import errands

PATIENT = Limits(quick_lanes=1, long_lanes=1, quick_seconds=600, grace=0.1)


@pytest.fixture(scope="module")
def warm_room():
    room = Room(PATIENT)
    yield room
    room.close()


@pytest.fixture
def room(warm_room):
    warm_room.limits = PATIENT
    return warm_room


def run(room, function, again=0, **arguments):
    with room.ask(JobRequest(function, arguments, again)) as ticket:
        assert ticket.wait(60)
        return ticket.result()


def held(gate):
    return JobRequest(errands.until, {"gate": str(gate)})


def starts(gate):
    log = Path(f"{gate}.starts")
    return [int(pid) for pid in log.read_text().split()] if log.exists() else []


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_equal_requests_run_once_and_each_caller_gets_a_copy(room):
    first = run(room, errands.stamp, data="same")
    assert run(room, errands.stamp, data="same") == first
    assert run(room, errands.stamp, again=1, data="same") != first
    first.append("scribble")
    assert "scribble" not in run(room, errands.stamp, data="same")


def test_a_key_depends_on_every_value_and_on_nothing_else():
    def key(**arguments):
        return JobRequest(errands.stamp, arguments).key()

    mine, yours, word = np.zeros(100_000), np.zeros(100_000), "".join(["su", "m"])
    assert key(a="sum", b="sum", data=mine) == key(data=yours, b=word, a="sum")
    yours[54_321] = 1
    assert len({key(data=d) for d in (mine, yours, mine.astype("int64"), 1, 1.0, True, "1")}) == 7


def test_callers_share_a_running_job_which_outlives_one_of_them(room, tmp_path):
    gate = tmp_path / "gate"
    with room.ask(held(gate)) as stays:
        with room.ask(held(gate)) as leaves:
            eventually(lambda: leaves.status.text == "waiting")
            assert (leaves.status.ahead, leaves.status.fraction) == (None, 0.25)
        assert not stays.wait(0.3)
        gate.touch()
        assert stays.result()
    assert len(starts(gate)) == 1


def test_jobs_run_in_the_order_that_they_came(room, tmp_path):
    with ExitStack() as stack:
        stack.enter_context(room.ask(held(tmp_path / "gate")))
        tickets = [stack.enter_context(room.ask(JobRequest(errands.clock, {"name": n}))) for n in "abcd"]
        assert [ticket.status.ahead for ticket in tickets] == [0, 1, 2, 3]
        (tmp_path / "gate").touch()
        times = [ticket.result() for ticket in tickets]
    assert times == sorted(times)


def test_a_superseded_job_is_cancelled_and_one_still_queued_never_starts(room, tmp_path):
    with room.ask(held(tmp_path / "running")), room.ask(held(tmp_path / "queued")):
        eventually(lambda: starts(tmp_path / "running"))
    assert run(room, errands.stamp, data="next")[1] == "next"
    assert not starts(tmp_path / "queued")


def test_huge_runs_hold_up_no_small_one_and_all_finish(room, tmp_path):
    room.limits = Limits(quick_lanes=1, long_lanes=1, quick_seconds=0.2, grace=0.1)
    gates = [tmp_path / name for name in "abc"]
    with ExitStack() as stack:
        huge = [stack.enter_context(room.ask(held(gate))) for gate in gates]
        assert run(room, errands.stamp, data="small")[1] == "small"
        assert not any(ticket.wait(0) for ticket in huge)
        for gate in gates:
            gate.touch()
        assert len({ticket.result() for ticket in huge}) == 3
    assert len(starts(gates[0])) == 1


def test_a_killed_worker_costs_its_job_only_time(room, tmp_path):
    gate = tmp_path / "gate"
    with room.ask(held(gate)) as ticket:
        eventually(lambda: starts(gate))
        psutil.Process(starts(gate)[0]).kill()
        eventually(lambda: len(starts(gate)) == 2)
        gate.touch()
        assert ticket.result()


def test_a_failure_reaches_its_caller_alone(room):
    with pytest.raises(InputError, match="No, thank you") as refusal:
        run(room, errands.refuse)
    assert refusal.value.line == 7
    with pytest.raises(WorkerError, match="died"):
        run(room, errands.crash)
    assert run(room, errands.stamp, data="after")[1] == "after"


def test_jobs_reach_the_servers_one_shared_worker(room):
    assert run(room, errands.shared_worker_pid, name="a") == worker.COMPILER.pid


def test_the_cache_keeps_to_its_budget_and_drops_the_least_used():
    cache = ByteCache(3 * (1000 + OVERHEAD))
    for key in (b"a", b"b", b"c"):
        cache.put(key, key * 1000)
    assert cache.get(b"a") == b"a" * 1000
    cache.put(b"d", b"d" * 1000)
    cache.put(b"huge", b"h" * 3000)
    assert [key for key in (b"a", b"b", b"c", b"d", b"huge") if cache.get(key)] == [b"a", b"c", b"d"]
    assert cache.nbytes == cache.budget

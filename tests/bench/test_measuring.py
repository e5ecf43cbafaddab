"""The benchmark's input, its timer and its order of work. The GPU is played by stand-ins."""

import pickle
import sys
from dataclasses import astuple, replace
from types import SimpleNamespace

import numpy as np
import pytest

from reduction_lab.engine import bench, explore
from reduction_lab.engine.backends import gpu
from reduction_lab.engine.backends.gpu.driver import CudaError, GpuError
from reduction_lab.engine.bench import check_and_time, rivals, suite, timer
from reduction_lab.engine.bench.check_and_time import WrongAnswer
from reduction_lab.engine.bench.exact_input import PERIOD, Input
from reduction_lab.engine.bench.peers import CUB, Peer
from reduction_lab.engine.core.errors import InputError, LimitError
from reduction_lab.engine.core.problems import problems


@pytest.mark.parametrize("n", [1, 2, 64, PERIOD, PERIOD + 1, 2**18 + 5])
@pytest.mark.parametrize("op", ["sum", "max", "min", "mean"])
def test_the_expected_answer_is_that_of_the_values_laid_out(n, op):
    data = Input.of(n, "float32", op, width=3 if op == "mean" else 1)
    values = np.resize(data.period, (n, len(data.last)))
    values[-1] = data.last
    assert values.all() and values.nbytes == data.nbytes
    result = getattr(values.astype("float64"), op)(axis=0)
    assert data.accepts(result, op)
    assert not any(data.accepts(wrong, op) for wrong in (result + 1, np.nan, None))


def test_float32_holds_every_running_total_at_the_largest_size():
    data = Input.of(2**28, "float32", "sum")
    assert 0 < data.expected("sum") + np.abs(data.period.cumsum()).max() < 2**24


class Stream:
    """A GPU that reaches the first event too soon, unless `needed` flushes hold it back."""

    def __init__(self, monkeypatch, needed):
        self.needed, self.flushes, self.late = needed, 0, False
        monkeypatch.setattr(timer.driver, "call", self.call)
        self.timer = timer.Timer()
        self.timer._scratch, self.timer._nbytes, self.timer._start, self.timer._stop = 0, 1, "start", "stop"

    def call(self, function, *args):
        if function.startswith("cuMemset"):
            self.flushes += 1
        elif function == "cuEventQuery":
            self.late, self.flushes = self.flushes < self.needed, 0
            if not self.late:
                raise CudaError("CUDA_ERROR_NOT_READY: not yet")
        elif function == "cuEventElapsedTime":
            args[0]._obj.value = 9.0 if self.late else 0.25


def test_no_sample_includes_a_wait_for_the_host(monkeypatch):
    samples = Stream(monkeypatch, needed=20).timer.measure(lambda: None, seconds=60)
    assert samples.gpu_us == (250.0,) * timer.MOST_SAMPLES


def test_work_that_waits_for_the_gpu_is_refused_not_mistimed(monkeypatch):
    with pytest.raises(GpuError, match="waits for the GPU"):
        Stream(monkeypatch, needed=10**9).timer.measure(lambda: None, seconds=-1)


@pytest.mark.parametrize(("usable", "largest"), [(80 << 30, 2**28), (1 << 30, 2**26), (3 << 20, 2**18)])
def test_the_suite_fits_the_free_memory(usable, largest):
    cases = suite.Suite.of("float32", "sum", 2**28, usable, [CUB]).cases
    assert max(case.n for case in cases) == largest
    assert all(4 * case.n <= largest for case in cases if case.name == "column-mean")


@pytest.mark.parametrize("name", problems())
def test_every_problem_can_be_sent_to_the_gpu_worker(name):
    assert pickle.loads(pickle.dumps(problems()[name])).name == name


@pytest.mark.parametrize(
    ("name", "reset"),
    [("tuned-scan", ["notes"]), ("tuned-column-sum", []), ("tuned-layer-norm", []), ("atomic", ["result"])],
)
def test_whatever_a_run_leaves_changed_is_set_again_inside_the_time(name, reset, monkeypatch):
    """Stale notes would give a scan the right answer too soon, so no check of its answer could tell."""
    plan, calls = explore.plan(name, "9x200", 32), []
    after = {b.name: b.values() + 1 if b.name in ("notes", "result") else b.values() for b in plan.buffers}
    loaded = SimpleNamespace(
        plan=replace(plan, buffers=plan.buffers[1:]),
        addresses={buffer.name: 2**20 * place for place, buffer in enumerate(plan.buffers)},
        queue=lambda: calls.append("launch"),
        wait=lambda seconds: None,
        cells=lambda cells: after[cells.buffer],
    )
    monkeypatch.setattr(timer.driver, "call", lambda _, *args: calls.append([a.value for a in args[:3]]))
    contender = check_and_time._ours(loaded)
    calls.clear()
    contender.queue()
    assert calls == [
        *([loaded.addresses[each], 0, plan.buffer(each).nbytes // 4] for each in reset),
        "launch",
    ]


def test_a_full_card_is_a_clear_refusal():
    with pytest.raises(LimitError, match="free memory"):
        suite.Suite.of("float32", "sum", 2**28, -5, [])


@pytest.fixture
def scripted(card, monkeypatch):
    """Every case takes 2 µs, but `sequential` is wrong at one size, and one library is broken."""
    asked = []

    def measure(case):
        asked.append(case)
        if case.name == "broken":
            raise GpuError("It was built for another CUDA.")
        if (case.name, case.n) == ("sequential", 64):
            raise WrongAnswer("sequential gave 7.")
        return bench.Measurement(*astuple(case)[:5], 4 * case.n, 2.0, 1.9, 2.1, 5, 8.0, case.columns)

    peers = {"broken": Peer(sys.__name__, None), "absent": Peer("no_such_library", None)}
    monkeypatch.setattr(suite, "PEERS", peers)
    monkeypatch.setattr(rivals, "PEERS", peers)
    monkeypatch.setattr(suite, "measure", measure)
    monkeypatch.setattr(gpu, "call", lambda function: 1 << 30)
    return asked


def test_a_wrong_answer_has_no_time_and_a_broken_library_stops_nothing(scripted):
    results = bench.benchmark(max_n=256)
    assert results.origin.label == "GPU: Test card"
    assert results.command == "reduction-lab bench --max-n 256"
    assert "sequential" not in results.at(64) and "sequential" in results.at(256)
    assert results.wrong == ("sequential gave 7.",)
    assert "not installed" in results.skipped[0] and "another CUDA" in results.skipped[1]
    assert [case.name for case in scripted].count("broken") == 1
    assert len(set(scripted)) == len(scripted)


def test_the_command_fails_on_a_wrong_answer(scripted, command):
    status, out, _ = command("bench", "--max-n", "64", "--op", "max", "--dtype", "int64")
    assert status == 1
    assert "sequential gave 7." in out and "int64 max of 64 values" in out


def test_progress_can_cancel(scripted):
    def progress(fraction, text):
        if len(scripted) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench.benchmark(progress=progress)
    assert len(scripted) == 3


def test_with_a_gpu_a_time_is_measured_not_looked_up(scripted):
    timed = bench.time_of("first-add", 1000, 64, "int32", "max")
    assert (timed.origin.kind, timed.exact) == ("gpu", True)
    assert scripted == [bench.BenchmarkCase("first-add", 1000, 64, "int32", "max")]


@pytest.mark.parametrize("options", [{"dtype": "int8"}, {"op": "dot"}, {"max_n": 3}, {"max_n": 2**29}])
def test_bad_settings_are_refused_before_any_timing(scripted, options):
    with pytest.raises(InputError):
        bench.benchmark(**options)
    assert not scripted

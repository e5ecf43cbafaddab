"""Under `exec`, lost work is judged over all launches, and only in results that reach the host."""

import struct

import numpy as np
import pytest

from reduction_lab.engine.core.geometry import Geometry, dim3
from reduction_lab.engine.own.programs import lost_results
from reduction_lab.engine.own.programs.device import Loaded
from reduction_lab.tests.backends.model.computed.calls import compiled, needs_compiler
from reduction_lab.tests.own.programs.test_device import Host, at

pytestmark = needs_compiler

KERNELS = {
    "total": "if (first + I < n) atomicAdd(y, x[first + I]);",
    "doubled": "if (I < n) y[I] = 2 * x[I];",
    "extremes": "if (first + I < n) { atomicMin(y, x[first + I]); atomicMax(y + 1, x[first + I]); }",
    "cubes": "if (I < n) atomicAdd(y, x[I] * x[I] * x[I]);",
    "pooled": "if (I < n / 8) { int s = 0; for (int k = 0; k < 8; k++) s += x[8 * I + k]; y[I] = s; }",
}
DATA = np.arange(100, 0, -1, dtype=np.int32)


class Program(Host):
    def run(self, name, x, y, grid, n=100, first=0):
        source = f"__global__ void {name}(const int* x, int* y, int n, int first) {{ {KERNELS[name]} }}"
        numbers = [struct.pack("<Q", x.address), struct.pack("<Q", y.address)]
        numbers += [struct.pack("<i", n), struct.pack("<i", first)]
        loaded, size = Loaded(compiled(name, source), "p.cu", name), Geometry(dim3(grid), dim3(32), 0)
        pointers = {"x": x, "y": y}
        self.device.launch(at(103), loaded, size, numbers, pointers)

    @property
    def messages(self):
        return [finding["message"] for finding in self.json["findings"]]


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


def test_a_grid_that_rounds_down_is_a_finding_once_its_total_is_copied_back(program):
    total = program.zeros(1, "int32")
    program.run("total", program.array(DATA), total, grid=3)
    assert program.messages == []
    program.read(total)
    assert "No thread reads 4 values of x, starting with x[96]" in program.messages[0]


def test_a_loss_is_followed_through_a_later_launch_and_a_copy(program):
    doubled, total, kept = (program.zeros(count, "int32") for count in (100, 1, 1))
    program.run("doubled", program.array(DATA), doubled, grid=3)
    program.run("total", doubled, total, grid=4)
    program.device.copy(at(105), kept, total)
    program.read(kept)
    assert len(program.messages) == 1


def test_launches_that_share_the_work_lose_nothing_even_if_each_result_is_copied_back(program):
    data, total = program.array(DATA), program.zeros(1, "int32")
    for first in range(0, 100, 32):
        program.run("total", data, total, grid=1, first=first)
        program.read(total)
    assert program.messages == []


def test_a_result_that_is_overwritten_never_reaches_the_host(program):
    total = program.zeros(1, "int32")
    program.run("total", program.array(DATA), total, grid=1)
    program.device.write(at(105), total, np.zeros(1, np.int32))
    program.read(total)
    assert program.messages == []


@pytest.mark.parametrize(("name", "n", "grid"), [("total", 64, 2), ("pooled", 100, 1)])
def test_a_kernel_may_be_told_of_fewer_values_or_leave_a_remainder(program, name, n, grid):
    result = program.zeros(12, "int32")
    program.run(name, program.array(DATA), result, grid, n)
    program.read(result)
    assert program.messages == []


@pytest.mark.parametrize(("start", "found"), [(0, [True]), (1000, []), (-5, [])])
def test_a_minimum_that_starts_at_zero_is_found_beside_another_output(program, start, found):
    ends = program.array(np.array([start, 0], np.int32))
    program.run("extremes", program.array(DATA), ends, grid=4)
    program.read(ends)
    assert ["the min stays 0, although the smallest value is 1" in m for m in program.messages] == found


def test_a_minimum_that_a_later_launch_lowers_did_not_end_at_its_start(program):
    data, ends = program.array(DATA - 10), program.zeros(2, "int32")
    for first in (0, 64):
        program.run("extremes", data, ends, grid=2, first=first)
    program.read(ends)
    assert program.messages == []


@pytest.mark.parametrize(
    ("name", "limit", "notes"), [("cubes", 64, 1), ("cubes", 128, 0), ("doubled", 64, 0)]
)
def test_a_total_that_is_too_large_to_follow_is_said_to_be_unchecked(
    program, monkeypatch, name, limit, notes
):
    monkeypatch.setattr(lost_results, "_SMALL", limit)
    monkeypatch.setattr(lost_results, "_LARGE", limit)
    program.run(name, program.array(DATA), program.zeros(100, "int32"), grid=4)
    assert sum("was not checked for values that a total drops" in n for n in program.json["notes"]) == notes

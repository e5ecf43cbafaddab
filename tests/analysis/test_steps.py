import numpy as np
import pytest

from reduction_lab.engine import run
from reduction_lab.engine.analysis.costs.memory import bank_conflicts


def told(algorithm, n, block, **options):
    return run(
        algorithm, n=n, block=block, backend="model", **{"dtype": "float64", "data": "arange", **options}
    )


def inputs_of(story, step, slot):
    """The slots that held, at the start, the inputs of which a cell is made."""
    reached = [int(story.steps[step].cells[slot])]
    for value in reached:
        reached += story.values[value].parts
    return np.flatnonzero(np.isin(story.start, reached)).tolist()


def strides(report):
    return [step.stride for step in report.story.steps]


def test_0_to_63_sums_to_2016_through_strides_32_to_1():
    report = told("sequential", 64, 64)
    assert report.result == 2016 and strides(report) == [None, 32, 16, 8, 4, 2, 1, None]
    cells = np.arange(64.0)
    for step in report.to_json()["steps"][1:-1]:
        cells[: step["stride"]] += cells[step["stride"] : 2 * step["stride"]]
        assert step["shared"] == cells.tolist() and step["active_threads"] == step["stride"]


def test_20000_digits_take_79_blocks_and_a_second_pass():
    report = told("sequential", 20_000, 256, dtype="float32", data="digits")
    assert report.to_json()["passes"] == [{"grid": 79, "block": 256}, {"grid": 1, "block": 256}]
    assert report.result == report.expected == report.trace.passes[0].partials.sum()


def test_up_sweep_leaves_512_values_in_the_last_cell():
    report = told("up-sweep", 512, 256)
    assert strides(report) == [None, *(2**level for level in range(9)), None]
    assert report.to_json()["steps"][-1]["shared"][511] == 511 * 256


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_shuffle_steps_show_registers_and_mark_the_lanes_that_matter(dtype):
    story = told("warp-shuffle", 20, 32, dtype=dtype, op="max").story
    registers = next(strip for strip in story.strips if strip.role == "register")
    lowest = -np.inf if dtype == "float32" else -(2**63)
    assert story.numbers(0, registers) == [*range(20), *[lowest] * 12]
    assert [(s.stride, int(s.moves.useful.sum())) for s in story.steps[1:6]] == [
        (d, d) for d in (16, 8, 4, 2, 1)
    ]
    assert story.numbers(1, registers)[:5] == [16, 17, 18, 19, 4]


def test_a_cell_knows_its_inputs_and_when_it_is_spent():
    story = told("sequential", 16, 16).story
    work = next(strip for strip in story.strips if strip.role == "work")
    assert inputs_of(story, 2, work.first + 1) == [1, 5, 9, 13]
    assert story.steps[2].live[work.first : work.slots.stop].tolist() == [True] * 4 + [False] * 12
    assert "shared[0] and shared[4] give 24" in story.steps[2].caption


def test_the_first_rungs_differ_in_divergence_and_conflicts():
    divergent, strided, sequential = (
        told(name, 256, 256, dtype="float32").story.steps[1:-1]
        for name in ("interleaved-divergent", "interleaved-strided", "sequential")
    )
    assert [step.divergent_warps for step in divergent] == [8, 8, 8, 8, 8, 4, 2, 1]
    assert [step.bank_conflict_ways for step in strided] == [2, 4, 8, 8, 8, 4, 2, 1]
    assert [step.divergent_warps for step in sequential] == [0, 0, 0, 1, 1, 1, 1, 1]
    assert {step.bank_conflict_ways for step in sequential} == {1}


def test_a_coalesced_load_takes_a_sector_for_32_bytes():
    assert told("sequential", 256, 256).story.steps[0].sectors == 256 * 8 // 32


@pytest.mark.parametrize(
    ("width", "stride", "ways", "replays"),
    [(4, 0, 1, 0), (4, 1, 1, 0), (4, 2, 2, 1), (4, 32, 32, 31), (4, 33, 1, 0),
     (8, 0, 1, 0), (8, 1, 1, 0), (8, 2, 2, 2), (8, 32, 16, 30), (16, 1, 1, 0)],
)  # fmt: skip
def test_bank_conflicts_of_one_warp(width, stride, ways, replays):
    lanes = np.arange(32)
    assert bank_conflicts(lanes, lanes * stride * width, width, is_load=True)[:2] == (ways, replays)


@pytest.mark.parametrize("algorithm", ["grid-stride", "single-pass"])
def test_inputs_that_are_not_drawn_are_still_counted(algorithm):
    report = told(algorithm, 1 << 20, 1024, dtype="int32", data="ones")
    story, events = report.story, report.trace.events
    loaded = int(((events.array == 0) & (events.kind == 0)).sum())
    assert story.strips[0].omitted == loaded - 2048 > 0
    load, store = story.steps[0], next(s for s in story.steps if s.kind == "store" and s.active_threads == 1)
    total = story.values[store.cells[store.moves.target[0]]]
    assert total.number == total.inputs == loaded and load.sectors == loaded * 4 // 32
    assert load.kind == "load" and load.active_threads == 1024

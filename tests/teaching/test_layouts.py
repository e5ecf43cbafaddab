"""The pages' layouts: what Compare opens on, which times it pairs, and what the layouts import."""

import subprocess
import sys
from itertools import combinations

import pytest

from reduction_lab.engine import bench, explore
from reduction_lab.engine.kernels import CATALOGUE
from reduction_lab.engine.teaching.compared_times import recorded_times
from reduction_lab.engine.teaching.layouts.compare import OPENING, Side, compare_layout, times_layout


def opening_of(*names):
    sides = [Side(CATALOGUE[name], explore.run(name, 64, 64, backend="model")) for name in names]
    words, player, *_ = compare_layout(*sides)
    return words.markdown, player


def test_compare_opens_on_a_bank_conflict():
    words, player = opening_of(*OPENING)
    assert "2 turns on the left** and **1 turn on the right" in words
    assert player.overlay == "banks"
    assert [report.story.steps[player.start].bank_conflict_ways for report in player.reports] == [2, 1]


@pytest.mark.parametrize(("left", "overlay"), [("interleaved-divergent", "warps"), ("sequential", "values")])
def test_another_pair_opens_on_what_differs_between_them(left, overlay):
    assert opening_of(left, "sequential")[1].overlay == overlay


def test_a_size_is_offered_only_where_both_kernels_were_timed_at_it():
    names = "sequential", "atomic", "blelloch", "softmax"
    offered = {}
    for pair in combinations(names, 2):
        kernels = [{"algorithm": name, "block": 64, "op": CATALOGUE[name].problem or "sum"} for name in pair]
        offered[pair] = recorded_times(kernels)
        assert all(timed.measurement.n == n for n, times in offered[pair].items() for timed in times)
    assert list(offered["sequential", "atomic"]) == [2**22, 2**26]
    assert list(offered["sequential", "blelloch"]) == [2**26]


def test_times_for_different_sizes_do_not_share_a_scale():
    times = {f"n = {n}": bench.time_of("sequential", n, 256, backend="model") for n in (2**22, 2**26)}
    assert [panel.markup.count("width:100.0%") for panel in times_layout(times)] == [1, 1]


def test_explore_and_compare_import_nothing_that_a_browser_lacks():
    script = (
        "import sys; from reduction_lab.engine.teaching.layouts import compare, explore; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"streamlit", "plotly", "tree_sitter", "psutil", "numba"} & set(loaded.split())

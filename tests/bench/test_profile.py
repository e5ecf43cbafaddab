"""`profile` names the limit, estimates the time, and gives only advice that helps."""

import shlex
import tomllib
from itertools import permutations
from pathlib import Path

import pytest

from reduction_lab.engine import profile
from reduction_lab.engine.analysis.limits import wording
from reduction_lab.engine.analysis.timings.ladder import rungs
from reduction_lab.engine.bench import recording
from reduction_lab.engine.core.errors import LabError
from reduction_lab.engine.explore.estimates import estimate_of
from reduction_lab.engine.figures.summary.limits import speed_html

CASES = Path(__file__).parents[1] / "cases"
SLOW, TIMED = (tomllib.loads((CASES / name / "cases.toml").read_text())["case"] for name in ("slow", "timed"))
CONTRACT = {"estimate_us", "estimate_for", "measured_us", "limit", "line", "advice"}


def slow(name, **settings):
    return profile((CASES / "slow" / name).read_text(), backend="model", **settings)


def factor(estimate, measured):
    return max(estimate / measured, measured / estimate)


@pytest.mark.parametrize("case", SLOW, ids=lambda case: f"{case['file']} {case['args'].split()[-1]}")
def test_a_slow_kernel_gets_its_limit_its_time_and_advice_that_gains(command, case):
    file = CASES / "slow" / case["file"]
    outcome = command("profile", file, *shlex.split(case["args"]), "--backend", "model", "--json")
    found = outcome.json
    assert outcome.status == 0 and found.keys() >= CONTRACT
    assert found["limit"] in case["limit"] and factor(found["estimate_us"], case["h100_us"]) < 1.2
    assert found["measured_us"] is None and "H100" in found["estimate_for"]
    code = {"atomics": "atomicAdd", "instructions": "%"}.get(found["limit"], "in[")
    assert code in file.read_text().splitlines()[found["line"] - 1]
    assert found["advice"][0]["gain"] > 1.15


def test_the_stated_error_is_that_of_the_first_try():
    factors = [factor(case["first_estimate_us"], case["h100_us"]) for case in TIMED]
    near = sum(each <= 1.5 for each in factors)
    for words in (f"{len(factors)} new kernels", f"for {near} of them", f"{max(factors):.1f} times off"):
        assert words in wording.KNOWN_ERROR


@pytest.mark.parametrize("name", ["columns-by-atomics.cu", "min-by-atomics.py"])
def test_each_kind_of_queue_is_timed(command, name):
    case = next(case for case in TIMED if case["file"] == name)
    found = command(
        "profile", CASES / "timed" / name, *shlex.split(case["args"]), "--backend", "model", "--json"
    )
    assert found.json["limit"] == "atomics" and factor(found.json["estimate_us"], case["h100_us"]) < 1.25


@pytest.mark.parametrize("n", [2**20, 2**24, 2**28])
def test_the_ladder_comes_out_in_its_measured_order(n):
    for slower, faster in permutations((rung.measurement for rung in rungs(recording(), n)), 2):
        if slower.median_us > 1.2 * faster.median_us:
            assert estimate_of(slower.case).microseconds > estimate_of(faster.case).microseconds


def test_advice_for_another_launch_gives_the_time_that_it_promises():
    first = slow("grid-stride.cu", n=2**28, block=256, grid=2).advice[0]
    again = slow("grid-stride.cu", n=2**28, **dict(first.settings))
    assert again.estimate_us == pytest.approx(first.microseconds) and again.report.verdict == "correct"


def test_a_kernel_at_the_memory_limit_is_told_that_it_is_done(command):
    status, out, _ = command(
        "profile", CASES / "timed" / "rmsnorm-rows.cu", "--block", 128, "--backend", "model"
    )
    assert status == 0 and "at the memory limit" in out and "it is done" in out and "Estimate: about" in out


def test_a_small_input_is_not_called_done_and_gets_no_advice():
    found = slow("value-per-thread.cu", n=1000, block=256)
    assert (found.limit, found.advice, found.speed.is_done) == ("launch", (), False)
    assert "Try a larger n" in found.speed.standing


def test_a_faulty_kernel_exits_1_with_its_findings_and_no_time(command):
    outcome = command(
        "profile", CASES / "no-barrier-between-levels.cu", "--n", "2^26", "--block", 128, "--json"
    )
    assert outcome.status == 1 and outcome.json["findings"][0]["kind"] == "race-shared"
    assert outcome.json.keys() >= CONTRACT and outcome.json["estimate_us"] is None


def test_a_grid_that_is_too_small_for_n_is_a_fault_and_not_a_speed_up():
    found = slow("value-per-thread.cu", n=2**24 + 1, block=256, grid=65_536)
    assert (found.exit_status, found.speed) == (1, None) and "in proportion" in found.report.notes[0]


def test_a_kernel_that_needs_its_own_grid_is_checked_on_that_grid():
    found = profile(
        (CASES / "ok-last-block-adds.cu").read_text(), n=2**26, block=128, grid=64, backend="model"
    )
    assert (found.exit_status, found.limit) == (0, "latency")
    assert not any(change.settings for change in found.advice)  # it has room for 64 blocks' results only


def test_the_host_codes_own_size_and_grid_are_used():
    main = "int main() { int n = 1 << 26; float *a, *b; cudaMalloc(&a, n * 4); "
    main += "cudaMalloc(&b, 4); total<<<48, 256>>>(a, b, n); }"
    found = profile((CASES / "slow" / "grid-stride.cu").read_text() + main, backend="model")
    assert found.speed.settings == {"n": str(2**26), "block": "256", "grid": "48"}


def test_a_size_in_a_macro_is_cut_down_for_the_check_alone():
    kernel = (CASES / "slow" / "grid-stride.cu").read_text().replace(", int n", "").replace("< n;", "< N;")
    main = "int main() { float *a, *b; cudaMalloc(&a, N * 4); cudaMalloc(&b, 4); total<<<48, 256>>>(a, b); }"
    found = profile(f"#define N (1 << 26)\n{kernel}{main}", n=2**26, grid=96, backend="model")
    assert found.speed.settings == {"n": str(2**26), "block": "256", "grid": "96"}
    assert found.speed.estimate.bytes_used["in"] == pytest.approx(2**28, rel=0.01)


def test_the_size_of_a_check_is_enlarged_but_its_few_blocks_are_kept():
    few, covering = (slow("grid-stride.cu", n=1000, block=256, grid=grid, enlarge=True) for grid in (1, 4))
    assert few.speed.settings == {"n": str(2**24), "block": "256", "grid": "1"}
    assert covering.speed.settings["grid"] == "1024"


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(LabError, match="2\\^28"):
        slow("grid-stride.cu", n=2**28 + 1)


def test_a_users_line_stays_text_on_the_page():
    source = (CASES / "slow" / "atomic-per-thread.cu").read_text().replace("in[i]);", "in[i]); // <script>")
    page = speed_html(profile(source, backend="model").speed)
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_check_ends_by_pointing_to_profile_unless_there_is_a_fault(command):
    file = CASES / "slow" / "grid-stride.cu"
    last = command("check", file, "--n", 1000, "--block", 256).out.splitlines()[-1]
    assert last.endswith(f"reduction-lab profile {file} --block 256")
    assert "profile" not in command("check", CASES / "no-barrier-between-levels.cu").out.splitlines()[-1]

"""What puts accesses in order, and what does not. Each faulty kernel has a correct twin."""

import numpy as np
import pytest

from reduction_lab.engine.backends import model
from reduction_lab.engine.backends.model.checks import access_history
from reduction_lab.engine.backends.model.machine import launches
from reduction_lab.engine.backends.model.schedule import SCHEDULES, Schedule
from reduction_lab.engine.core.trace.data import Shown
from reduction_lab.engine.core.trace.hazards import Race
from reduction_lab.tests.backends.model.plans import plan_of

pytest.importorskip("numba_cuda")
ONES = np.ones(256, np.float32)
VARIABLES = """__device__ int flags[64]; __device__ float data[64];
#define RAISE(k) (__threadfence(), atomicExch(flags + (k), 1))
#define WAIT(k) while (atomicAdd(flags + (k), 0) == 0) {}
#define B blockIdx.x
#define T threadIdx.x"""


def ran(body, block=1, grid=1, schedule="lock-step"):
    return model.run(plan_of(body, ONES, block, grid, VARIABLES), Shown(-1), Schedule.parse(schedule))


def lacks(body, **launch):
    run = ran(body, **launch)
    assert not run.unfinished
    return {hazard.lacks for hazard in run.hazards if isinstance(hazard, Race)}


@pytest.mark.parametrize(("flag", "found"), [(1, set()), (0, {"wait"})])
def test_the_reader_must_wait_for_the_flag_that_follows_the_data(flag, found):
    body = "if (B == 0) { RAISE(0); data[0] = in[0]; RAISE(1); } __syncthreads();\n"
    assert lacks(f"{body} if (B == 1) {{ WAIT({flag}); out[0] = data[0]; }}", grid=2) == found


@pytest.mark.parametrize(("relay", "races"), [("WAIT(0); RAISE(1);", False), ("RAISE(1); WAIT(0);", True)])
def test_order_is_passed_on_only_from_before_the_next_flag(relay, races):
    body = f"if (B == 0) {{ data[0] = in[0]; RAISE(0); }} __syncthreads(); if (B == 1) {{ {relay} }}\n"
    assert (
        bool(lacks(f"{body} __syncthreads(); if (B == 2) {{ WAIT(1); out[0] = data[0]; }}", grid=3)) == races
    )


@pytest.mark.parametrize(("fencers", "races"), [("T < 64", False), ("T == 0", True)])
def test_a_barrier_hands_on_only_the_fences_that_were_made(fencers, races):
    body = f"""if (B == 0) {{ data[T] = in[T]; if ({fencers}) __threadfence(); }} __syncthreads();
    if (B == 0 && T == 0) atomicExch(flags, 1);
    if (B == 1) {{ WAIT(0); out[T] = data[T]; }}"""
    assert bool(lacks(body, block=64, grid=2)) == races


@pytest.mark.parametrize("skipped", [-1, 1, 3, 5])
def test_a_write_is_checked_against_every_earlier_reader(skipped):
    body = f"""if (B < 7) {{ out[B] = data[0]; RAISE(B); }}
    else {{ for (int b = 0; b < 7; b++) if (b != {skipped}) {{ WAIT(b); }} data[0] = 1; }}"""
    assert bool(lacks(body, grid=8)) == (skipped >= 0)


def test_a_warp_barrier_does_not_hide_an_older_reader_in_another_warp():
    body = """__shared__ float s; if (T == 0) s = in[0]; __syncthreads();
    if (T == 40) out[T] = s; __syncwarp();
    if (T < 32) out[T] = s * 2; __syncwarp();
    if (T == 0) *(volatile float *)&s = 0;"""
    assert lacks(body, block=64) and not lacks(body.replace("__syncwarp", "__syncthreads"), block=64)


def test_a_history_that_was_cut_short_makes_the_run_incomplete(monkeypatch):
    monkeypatch.setattr(access_history, "MOST_OLDER", 2)
    body = """if (B < 7) { out[B] = data[0]; RAISE(B); }
    else { for (int b = 0; b < 7; b++) WAIT(b); data[0] = 1; }"""
    assert "Too many threads access data" in ran(body, grid=8).unfinished


@pytest.mark.parametrize(("read", "found"), [("data[0]", set()), ("__ldg(data)", {"coherent-read"})])
def test_the_read_only_cache_does_not_see_this_launchs_writes(read, found):
    assert (
        lacks(f"if (B == 0) {{ data[0] = in[0]; RAISE(0); }} else {{ WAIT(0); out[0] = {read}; }}", grid=2)
        == found
    )


def test_an_atomic_like_that_of_cooperative_groups_excuses_no_race_of_the_users():
    body = """__shared__ unsigned s[33]; s[T + 1] = in[T]; if (T == 0) s[0] = 0; __syncthreads();
    unsigned old; asm volatile("atom.or.acq_rel.cta.b32 %0, [%1], 1;" : "=r"(old) : "l"(s) : "memory");
    s[T + 1] += s[32 - T]; __syncthreads(); out[T] = s[T + 1];"""
    assert lacks(body, block=32)


@pytest.mark.parametrize("batch", [64, 1 << 16], ids=["many batches", "one batch"])
@pytest.mark.parametrize(("schedule", "last"), [("lock-step", 39), ("warps-reversed", 0)])
def test_schedules_change_which_block_is_last(schedule, last, batch, monkeypatch):
    monkeypatch.setattr(launches, "_BATCH_THREADS", batch)
    launches._blocks_per_batch.cache_clear()
    run = ran("if (T == 0 && atomicAdd(flags, 1) == gridDim.x - 1) out[0] = B;", 32, 40, schedule)
    launches._blocks_per_batch.cache_clear()
    assert run.result[0] == last and run.order_matters


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("other", ["B - 1", "B + 1"])
def test_a_block_may_wait_for_one_in_another_batch(other, schedule, monkeypatch):
    monkeypatch.setattr(launches, "_blocks_per_batch", lambda *size: 2)
    body = f"""int other = {other}; float before = 0;
    if (T == 0) {{ if (other >= 0 && other < gridDim.x) {{ WAIT(other); before = data[other]; }}
    data[B] = out[B] = before + in[B]; RAISE(B); }}"""
    run = ran(body, 2, 7, schedule)
    assert not run.hazards and sorted(run.result[:7]) == [1, 2, 3, 4, 5, 6, 7]


def test_order_cannot_matter_to_a_kernel_that_only_adds_atomically():
    assert not ran("atomicAdd(out, in[T]);", 64, 2).order_matters
    assert ran("out[0] += in[T];", 64, 2).order_matters


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("WAIT(0); out[0] = 1;", "waits for a value"),
        ("for (int k = n; k >= 0; k /= 2) out[T] += in[k % n];", "nothing that its condition depends on"),
    ],
)
def test_a_loop_that_makes_no_progress_is_found_with_no_time_limit(body, why):
    run = ran(body, 32, 2)
    assert "line 7 never ends" in run.unfinished and why in run.unfinished


def test_a_slow_loop_is_not_called_endless():
    plan = plan_of("for (int i = 0; i < n << 20; i++) out[i % n] += in[i % n];", ONES, 1)
    unfinished = model.run(plan, Shown(-1), Schedule(), seconds=0.05).unfinished
    assert "processor time" in unfinished and "never ends" not in unfinished


@pytest.mark.parametrize(
    ("reset", "left"), [("", ["flags[0] is reset to 0 before each launch"]), ("flags[0] = 0;", [])]
)
def test_a_counter_that_is_not_reset_is_a_condition(reset, left):
    body = f"data[B] = in[B]; __threadfence(); if (atomicAdd(flags, 1) == 3) {{ out[0] = data[0]; {reset} }}"
    assert [each.clause for each in ran(body, grid=4).not_reset] == left


@pytest.mark.parametrize(
    ("pad", "clauses"),
    [("-1e38f", ["the inputs are above -1e38"]), ("-3.402823466e38f", []), ("-1.0f / 0", [])],
)
def test_finite_padding_is_a_condition(pad, clauses):
    body = f"float v = T < 20 ? in[T] : {pad}; out[T] = fmaxf(v, __shfl_xor_sync(~0u, v, 16));"
    assert [each.clause for each in ran(body, block=32).padding] == clauses


@pytest.mark.parametrize(
    ("writer", "races"),
    [
        ("STORE; __threadfence(); TICKET;", False),
        ("__threadfence(); STORE; TICKET;", True),
        ("TICKET; __threadfence(); STORE;", True),
    ],
)
def test_a_volatile_store_after_a_fence_is_no_flag_to_a_reader_of_data(writer, races):
    writer = writer.replace("STORE", "shown[B] = in[B]").replace("TICKET", "last = atomicAdd(flags, 1) == 2")
    body = f"""volatile float* shown = data; bool last; out[B + 1] = in[B]; {writer}
    if (last) out[0] = shown[0] + shown[1] + shown[2];"""
    assert bool(lacks(body, grid=3)) == races


def test_a_flag_that_was_waited_for_may_be_read_again_for_its_value():
    body = """volatile float* shown = data;
    if (B == 0) { out[1] = in[1]; __threadfence(); shown[0] = in[0]; } __syncthreads();
    if (B == 1) { while (shown[0] == 0) {} out[0] = shown[0]; }"""
    assert not lacks(body, grid=2)


@pytest.mark.parametrize(("before", "after"), [("__threadfence();", ""), ("", "__threadfence();")])
def test_a_running_max_of_volatile_reads_watches_no_flag(before, after):
    body = f"""volatile float* shown = data; out[B + 1] = in[B]; {before} shown[B] = in[B]; {after}
    if (atomicAdd(flags, 1) != gridDim.x - 1) return;
    float best = 0;
    for (int k = 0; k < gridDim.x; k++) {{ float v = shown[k]; if (v > best) out[0] = best = v; }}"""
    assert bool(lacks(body, grid=6)) == bool(before)

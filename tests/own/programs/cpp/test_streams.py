"""Streams, events, copies and the host are ordered as CUDA orders them, and no further."""

import platform
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("streams.cu").read_text().splitlines()
WAITS = (
    "stream, default, event, polls stream, polls event, memset, copy, async copy, upload, free, chain, "
    "other callback, file"
).split(", ")
HOST = [*(f"host {each}" for each in WAITS), "source", "halves", "registered", "time"]
RACES = ["event", "legacy", "through legacy", "staged", "pieces", "atomics", "constant", "pool"]
PRINTS = {"source": 6, "halves": sum(range(32))}


def line_of(part):
    comment = "host" if part.startswith("host") and part != "host file" else part
    return next(number for number, line in enumerate(LINES, 1) if line.endswith(f"// {comment}"))


@pytest.mark.parametrize("part", HOST + RACES)
def test_work_is_at_fault_only_without_its_wait(run, part):
    if part == "halves" and platform.machine() != "x86_64":
        pytest.skip("needs single steps")
    good, bad = run("streams.cu", part), run("streams.cu", part, "bad")
    printed = sum(range(64)) if part.startswith("host") else PRINTS.get(part, 0)
    assert (good.report.exit_status, good.out) == (0, f"{printed}\n")
    kind = "race-global" if part in RACES else "host-call"
    assert ([(each.kind, each.line) for each in bad.faults], bad.status) == ([(kind, line_of(part))], 0)


@pytest.mark.parametrize(
    ("part", "why"),
    [
        ("callback", "a signal from the function that cudaLaunchHostFunc queues"),
        ("other thread", "Only another host thread has waited"),
        ("other thread, other stream", "Only another host thread has waited"),
        ("worker", "a signal from the function"),
        ("system fence", "system-wide fence"),
        ("lock", "may share a lock"),
        ("registered result", "first and last page"),
        ("many accesses", "Not all of those accesses were checked"),
    ],
)
def test_a_wait_that_cannot_be_seen_is_never_a_pass(run, part, why):
    good, bad = run("streams.cu", part), run("streams.cu", part, "bad")
    assert (good.report.exit_status, good.out) == (0, "0\n"), good.report.unfinished
    assert (bad.report.exit_status, bad.faults, bad.status, bad.out) == (2, [], 0, "0\n")
    assert why in bad.report.unfinished[0] and "could not be checked in full" in bad.report.headline


def test_a_race_names_both_calls_and_their_streams(run):
    (race,) = run("streams.cu", "event", "bad").faults
    line = line_of("event")
    assert f"cudaMemcpyAsync on line {line - 3} writes other in stream 1 (created on line" in race.what
    assert f"the launch of sum on line {line} reads the same bytes in stream 2" in race.what

"""Pictures of what the GPU did add up, in whatever order it ran its threads."""

import pytest

from reduction_lab.engine import explore
from reduction_lab.engine.teaching.lessons import lesson
from reduction_lab.tests.figures import truth


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("missing-barrier", {"n": 1024, "block": 1024}),
        ("missing-barrier", {}),
        ("racy-accumulator", {}),
        ("lockstep-warp", {}),
        ("cross-block-race", {}),
        ("unwritten-tail", {}),
    ],
)
def test_a_faulty_kernel(name, settings):
    report = lesson(name, backend="gpu", repeats=1, **settings)
    assert report.trace.origin.kind == "gpu"
    assert truth.check(report)[1]


@pytest.mark.parametrize("algorithm", ["sequential", "warp-shuffle", "grid-stride"])
def test_a_correct_kernel_has_no_read_out_of_turn(algorithm):
    report = explore.run(algorithm, n=1000, block=256, data="uniform", backend="gpu")
    assert truth.check(report)[1]
    assert not any(step.odd_reads for step in report.story.steps)


def test_one_blocks_atomics_end_with_its_total():
    report = explore.run("atomic", n=1024, block=1024, backend="gpu")
    assert report.story.numbers(0, report.story.strips[-1]) == [report.expected]

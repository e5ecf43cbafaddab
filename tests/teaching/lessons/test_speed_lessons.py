"""The lessons on speed are right, have the limit that they teach, and their fixes are faster on a GPU."""

import pytest

from reduction_lab.engine.teaching.lessons import LESSONS, Case, guesses, lesson, timing
from reduction_lab.engine.teaching.lessons.recordings import recordings

TAUGHT = {
    "uncoalesced-loads": ("uncoalesced", "32 sectors"),
    "atomic-per-thread": ("atomics", "One for each of its threads"),
    "too-few-blocks": ("latency", "4 of them"),
}


@pytest.mark.parametrize("name", [name for name, each in LESSONS.items() if each.topic == "speed"])
def test_a_lesson_on_speed(name):
    report = lesson(name, backend="model")
    slow, fixed = (timing.at_full_size(Case.of(name, fixed)) for fixed in (False, True))
    assert report.verdict == "correct"
    assert (
        timing.estimate_of(slow).limit.limit,
        guesses.outcome(LESSONS[name].guesses, report).text,
    ) == TAUGHT[name]
    assert timing.estimate_of(fixed).limit.limit == "bandwidth"
    assert recordings().time_of(slow) > 2 * recordings().time_of(fixed)

"""The faulty cases and lessons are fixed, and each fix passes again from its diff and its options alone.

A sample runs by default, and all of them with REDUCTION_LAB_ALL_FIXES=1.
"""

import os

import pytest

from reduction_lab.engine.backends import model
from reduction_lab.engine.own.checker.run import check
from reduction_lab.engine.own.fix.candidate import joined
from reduction_lab.engine.own.fix.offer import find_fix
from reduction_lab.engine.own.sweeps.search import sweep
from reduction_lab.engine.teaching.lessons.case import Case
from reduction_lab.engine.teaching.lessons.record import Lesson
from reduction_lab.tests.own.fix.faulty import FAULTY

SAMPLE = ("case/shared-counter", "case/shuffle-mask-zero", "lesson/short-shared-size/faulty")
EVERY = bool(os.environ.get("REDUCTION_LAB_ALL_FIXES"))
BEYOND_REACH = {
    "problem/argmin-plain-compare",
    "problem/dot-reloads-each-level",
    "lesson/softmax-overflow/faulty",
}
"""Each needs another algorithm."""


@pytest.mark.parametrize("name", FAULTY if EVERY else SAMPLE)
def test_the_fix_holds_when_it_is_checked_again(name, patched, monkeypatch):
    source, settings = FAULTY[name]
    settings = settings | {"backend": "model", "seconds": 60}
    fix_result = find_fix(source, **settings)
    if name in BEYOND_REACH:
        assert fix_result.fix is None and fix_result.why_not.startswith("No fix")
        return
    fix = fix_result.fix
    assert fix and fix.is_fully_tested and fix.verified, fix_result.why_not
    text = patched(source.encode(), fix.diff)
    assert text.decode() == fix.source
    again = (sweep if EVERY else check)(text, **joined(settings, fix.settings))
    assert again.exit_status == 0

    if name.startswith("lesson/"):  # its own host code is run, which `check` never does
        _, lesson, variant = name.split("/")
        monkeypatch.setattr(Lesson, "source", lambda *_: fix.source)
        case = Case.of(lesson, variant=variant)
        assert model.answer(case.plan()[0]) == pytest.approx(case.expected)

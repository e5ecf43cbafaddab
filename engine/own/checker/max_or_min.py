"""Tells a max from a min by trying it, where the code has only comparisons and branches."""

from dataclasses import replace

import numpy as np

from ...data.patterns import Pattern
from ...running.execute import execute
from ..infer.launch import Setup
from .make_plan import make_plan

_SECONDS = 1.0
_MIDDLE_DIGIT = 4.5


def which_extreme(setup: Setup) -> str:
    """Even a faulty max of random digits comes out high, and a faulty min low."""
    plan = make_plan(replace(setup, op="none", data=Pattern("digits"), passes=None))
    result = execute(plan, backend="model", seconds=_SECONDS).result
    digits = [] if result is None else [x for x in np.ravel(result) if 0 <= x <= 9]
    return "none" if not digits else "max" if np.median(digits) > _MIDDLE_DIGIT else "min"

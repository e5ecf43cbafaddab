"""`check` and `sweep` as users call them: their reports can look for a fix."""

from dataclasses import replace
from functools import wraps
from typing import Any

from .checker import run
from .report import FixableReport, for_users
from .sweeps import search

check = for_users(run.check, __name__)


@wraps(search.sweep, assigned=("__doc__",))
def sweep(source: Any, **settings: Any) -> search.Sweep:
    found = search.sweep(source, **settings)
    return replace(found, report=FixableReport.of(found.report))

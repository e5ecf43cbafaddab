"""Kernels to start from: the catalogue's and the lessons', each with the launch that it is written for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .. import explore
from ..compiler.constant_arithmetic import dimensions
from ..core.geometry import show
from ..core.plan import ArrayArg, Plan
from ..core.problems import problems
from ..kernels import CATALOGUE
from .lessons import LESSONS
from .lessons.case import Case

_N, _BLOCK = 1000, 128
_IN_A_LAUNCH = ("grid", "shared_bytes")
"""Left to a source that launches its kernel, so that an edit of that launch is checked."""


@dataclass(frozen=True)
class Starter:
    source: str
    settings: dict[str, str | int]
    """Keywords of `check`."""


def _makers() -> dict[str, Callable[[], Starter]]:
    return {
        **{f"Lesson: {lesson.title}": partial(_faulty, name) for name, lesson in LESSONS.items()},
        **{f"Numba: {algorithm.title}": partial(_algorithm, name) for name, algorithm in CATALOGUE.items()},
        **{f"CUDA C++, fixed: {lesson.title}": partial(_in_cuda, name) for name, lesson in LESSONS.items()},
    }


def titles() -> list[str]:
    return list(_makers())


def starter(title: str) -> Starter:
    return _makers()[title]()


def _algorithm(name: str) -> Starter:
    """One launch is checked, so blocks' results that cannot be combined afterwards are those of one block."""
    algorithm = CATALOGUE[name]
    problem = problems()[algorithm.problem or "sum"]
    n = _BLOCK if problem.answer == "one" and not problem.join else _N
    return _from_plan(explore.plan(name, (4, n // 4) if algorithm.per == "row" else n, _BLOCK))


def _faulty(name: str) -> Starter:
    return _from_plan(Case.of(name).plan()[0])


def _in_cuda(name: str) -> Starter:
    settings = _from_plan(Case.of(name, fixed=True).plan()[0]).settings
    source = LESSONS[name].cuda_fix
    return Starter(source, _without(settings, "passes", "dtype", *(_IN_A_LAUNCH if "<<<" in source else ())))


def _without(settings: dict[str, str | int], *names: str) -> dict[str, str | int]:
    return {name: value for name, value in settings.items() if name not in names}


def _from_plan(plan: Plan) -> Starter:
    first, last = plan.launches[0], plan.launches[-1]
    values = plan.inputs[0]
    settings: dict[str, str | int] = {
        "n": show(values.shape),
        "block": show(dimensions(first.block) or ()),
        "grid": show(dimensions(first.grid) or ()),
        "shared_bytes": first.shared_bytes,
        "dtype": values.dtype,
        "data": str(plan.settings.get("data", "digits")),
    }
    if len(values.shape) == 1 and first.blocks == math.ceil(values.size / first.threads):
        del settings["grid"]  # so that it follows n
    if len(plan.launches) > 1 and first.kernel.source == last.kernel.source and len(values.shape) == 1:
        arrays = ([arg.buffer for arg in each.args if isinstance(arg, ArrayArg)] for each in plan.launches)
        reused = any(len(names) > len(set(names)) for names in arrays)
        settings["passes"] = "inplace" if reused else "separate"
    if plan.problem and (plan.problem.plain or len(plan.launches) == 1) and not plan.framing.per:
        settings["op"] = plan.problem.name
    if settings["data"] == "digits":
        del settings["data"]  # so that the check also tries data that exposes faults
    if not first.shared_bytes:
        del settings["shared_bytes"]
    launched = f"{first.kernel.name}[" in first.kernel.source
    return Starter(first.kernel.source, _without(settings, *(_IN_A_LAUNCH if launched else ())))

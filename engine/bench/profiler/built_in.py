"""The built-in kernels that solve the same problem as a user's, with their estimates."""

from contextlib import suppress

from ...analysis.limits.speed import BuiltIn
from ...analysis.timings.ladder import LADDER
from ...analysis.timings.results import ON_VECTORS, BenchmarkCase
from ...core.errors import LabError
from ...core.number_types import INPUT_TYPES
from ...core.problems import problems
from ...explore.estimates import estimate_of
from ...kernels import algorithm_named
from ...own.call.call import Call
from ..rivals import rivals

_TOP_RUNGS = 3
"""The lower rungs of the ladder are never the ones to copy."""


def built_in(case: BenchmarkCase) -> BuiltIn:
    algorithm = algorithm_named(case.name)
    source = algorithm.source(case.dtype, "sum" if algorithm.problem else case.op, case.block or 256)
    return BuiltIn(case, source, estimate_of(case))


def same_problem(call: Call) -> list[BuiltIn]:
    """The simplest first. It is empty where no built-in kernel solves that problem."""
    if call.expect or call.reference or not call.problem or call.problem.name not in problems():
        return []
    return _solving(call, call.problem.name)


def plain_sums(call: Call) -> list[BuiltIn]:
    """The sums of the same values, as examples for a problem that has no built-in kernel."""
    claim = call.claim
    is_like_a_sum = claim and (claim.answer.kind != "vector" or claim.framing.per in ("row", "column"))
    return _solving(call, "sum") if is_like_a_sum else []


def _solving(call: Call, op: str) -> list[BuiltIn]:
    per = call.claim.framing.per if call.claim else None
    if call.dtype not in INPUT_TYPES or per not in (None, "row", "column"):
        return []
    columns = call.shape[-1] if per or problems()[op].per_row else 0
    problem = BenchmarkCase("", call.n, None, call.dtype, op, columns, by_column=per == "column")
    cases = [case for case in rivals(problem, ()) if case.name not in ON_VECTORS]
    found = []
    for case in [case for case in cases if case.name in LADDER][-_TOP_RUNGS:] or cases:
        with suppress(LabError):  # the size is beyond that kernel
            found.append(built_in(case))
    return found

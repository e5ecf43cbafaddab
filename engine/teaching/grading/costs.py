"""A task's limits on what a run may cost. Each is a number, or a formula of the run's sizes."""

import ast
import math
from collections.abc import Mapping
from dataclasses import fields

from ...analysis.findings.finding import Finding
from ...compiler.python.constants import Constants, Ref
from ...compiler.python.script import Script
from ...core.choices import quoted
from ...core.errors import InputError
from ...core.trace.data import Totals
from .requirement import unmet

COSTS = tuple(each.name for each in fields(Totals) if each.name != "scope")
Limit = int | str

_FUNCTIONS = {name: Ref(f"math.{name}") for name in ("log2", "ceil", "floor", "sqrt")}
_NOUNS = {"depth": "steps in a row", "requests": "requests to global memory"}


def noun(cost: str) -> str:
    return _NOUNS.get(cost, cost.replace("_", " "))


def allowed(cost: str, limit: Limit, n: int, block: int, blocks: int) -> int:
    names = Constants({"n": n, "block": block, "blocks": blocks, **_FUNCTIONS})
    try:
        value = names.known(ast.parse(str(limit).strip(), mode="eval").body, Script("").module)
    except (SyntaxError, ValueError):
        value = None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise InputError(
            f"The limit on {cost} must be a number from 0 up, or a formula of n, block and blocks such as "
            f'"2 * n" or "log2(block) + blocks"; not {quoted(limit)}.'
        )
    return math.floor(value)


def over_limit(
    limits: Mapping[str, Limit], totals: Totals, n: int, block: int, blocks: int
) -> Finding | None:
    for cost, limit in limits.items():
        if (spent := getattr(totals, cost)) > (most := allowed(cost, limit, n, block, blocks)):
            formula = f", which is {limit}" if isinstance(limit, str) else ""
            return unmet(
                f"Correct, but too costly: {spent:,} {noun(cost)}",
                f"The task allows {most:,} in the whole run{formula}.",
            )
    return None

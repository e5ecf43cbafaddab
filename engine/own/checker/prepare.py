"""From a pasted text to a plan, in two stages: a page shows the parameters' roles between them."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ...core.errors import addressing
from ...core.wording import Audience, Message, Option, give
from ...data.patterns import Pattern
from ...plan import Plan
from ..infer.launch import Setup, launch_options, settle
from ..infer.roles import EXTREME, Role
from ..options import Options
from ..paste.live_function import source_of
from ..paste.repair import decode
from .compile_paste import Survey, in_worker, survey_text
from .make_plan import make_plan
from .max_or_min import which_extreme

_MEANINGS = {
    "input": "an input", "output": "the output", "scratch": "working space", "count": "the count",
    "block": "the block size", "blocks": "the number of blocks", "rows": "the rows", "columns": "the columns",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Prepared:
    survey: Survey
    setup: Setup
    plan: Plan
    notes: tuple[str, ...]
    """What was repaired and inferred."""

    @property
    def lasting_notes(self) -> tuple[str, ...]:
        """Those that hold whatever the size and the data."""
        return _lasting_notes(self.survey, self.setup)


def survey(source: Any, *, filename: str = "", **settings: Any) -> Survey:
    """`source` is text, a file's bytes, or a `@cuda.jit` function. `settings` are those of `Options.of`."""
    if not isinstance(source, str | bytes):
        source, name = source_of(source)
        settings["kernel"] = settings.get("kernel") or name
    options = Options.of(**settings)
    found = in_worker(
        survey_text, decode(source, filename), filename, replace(options, data=Pattern("digits"))
    )
    return replace(found, options=options)


def roles_of(source: Any, *, audience: Audience = "python", **settings: Any) -> tuple[Role, ...]:
    """Known before a check can run, so that a page can ask for the values that are missing."""
    with addressing(audience):
        return survey(source, **settings).roles


def prepare(source: Any, *, filename: str = "", **settings: Any) -> Prepared:
    found = survey(source, filename=filename, **settings)
    setup, inferred = settle(found.compiled, found.usage, found.roles, found.options, found.host)
    if setup.op == EXTREME:
        setup = replace(setup, op=which_extreme(setup))
    inferred += [] if found.options.op else [_op_note(setup.op)]
    notes = (*_lasting_notes(found, setup), *inferred, *_cautions(found, setup))
    return Prepared(found, setup, make_plan(setup), notes)


def _lasting_notes(found: Survey, setup: Setup) -> tuple[str, ...]:
    return (*found.repairs, _roles_note(setup), *found.compiled.notes)


def _op_note(op: str) -> str:
    if op != "none":
        return Message(
            f"Taken to be a {op}, from what it does with its input. If it is not, ", give, Option("op"), "."
        )
    return Message(
        "It is not plainly a sum, max, min or dot product with one answer, so its answer is not compared "
        "with a reference. If it is one, ",
        give,
        Option("op"),
        ".",
    )


def _roles_note(setup: Setup) -> str:
    def meaning(role: Role) -> str:
        if role.role == "count" and setup.count_divisor > 1:
            return f"the count of vectors, n / {setup.count_divisor}"
        if role.role == "input":
            return f"{'the' if len(setup.named('input')) == 1 else 'an'} input ({role.parameter.dtype})"
        return _MEANINGS.get(role.role, str(role.value))

    listed = ", ".join(f"{role.name} is {meaning(role)}" for role in setup.roles)
    return Message(f"Parameters: {listed}. To correct one, ", give, Option("arg", "ROLE", "NAME"), ".")


def _cautions(found: Survey, setup: Setup) -> list[str]:
    cautions: list[str] = []
    host, problem = found.host, setup.problem
    for output in setup.named("output"):
        if problem and problem.picks and output.name in found.usage.atomic and output.value is None:
            cautions.append(
                Message(
                    f"{output.name} starts at 0, and that 0 takes part in the {setup.op}. If your "
                    "host code sets it first, say so: ",
                    Option("arg", str(problem.identity()), output.name),
                    ".",
                )
            )
    if host:
        pairs = [(host.block, setup.block), (host.grid, setup.grid), (host.shape, setup.shape)]
        differs = any(theirs and math.prod(theirs) != math.prod(ours) for theirs, ours in pairs)
        if differs or host.shared_bytes not in (None, setup.geometry.shared_bytes):
            shared = " and no shared bytes" if host.shared_bytes == 0 and setup.geometry.shared_bytes else ""
            cautions.append(
                Message(
                    f"The launch on line {host.line} reads as ",
                    launch_options(host) or "one",
                    f"{shared}. That is not the launch that was checked.",
                )
            )
    return cautions

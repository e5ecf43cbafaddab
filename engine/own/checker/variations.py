"""The further runs that a kernel must pass before it gets a tick: other data, and other cards' code."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...analysis.report import Report
from ...core.data.patterns import NEGATIVE, PATTERNS, Pattern
from ...core.number_types import number_type
from ...core.wording import Message, Option, give
from .prepare import Prepared


def other_data(prepared: Prepared) -> Iterator[Prepared]:
    """Where no data was asked for, luck does not pass."""
    setup = prepared.setup
    if prepared.survey.options.data_was_given or not (setup.problem or setup.reference):
        return
    unsigned = any(number_type(role.parameter.dtype).kind == "unsigned" for role in setup.inputs)
    seed = setup.data.seed if isinstance(setup.data, Pattern) else 0
    for name in setup.problem.exposing if setup.problem and not setup.reference else ("distinct",):
        tied = prepared.inference.recognition.any_tie and name != "falling"
        if not (tied or unsigned and name in NEGATIVE):
            hides = (
                f"Random digits hide this fault, so this run is on other data ({PATTERNS[name]}). To repeat "
                "it, "
            )
            remark = (*prepared.remark, Message(hides, give, Option("data", name), "."))
            yield replace(prepared, setup=replace(setup, data=Pattern(name, seed)), remark=remark)


def other_cards(prepared: Prepared, seconds: float) -> Iterator[Prepared]:
    """Each further version of a source that asks for `__CUDA_ARCH__`."""
    survey = prepared.survey
    for _, kernel in survey.compiled.branches:
        if kernel.ptx != survey.compiled.kernel.ptx:
            yield prepared.like(replace(survey, compiled=replace(survey.compiled, kernel=kernel)), seconds)


def branches_note(prepared: Prepared) -> str:
    branches = prepared.survey.compiled.branches
    own = [each for each, kernel in branches if kernel.ptx == prepared.setup.kernel.ptx]
    if len(branches) < 2:
        return ""
    shown = f" This run is of the code for {_card(own[0])}." if own else ""
    return (
        f"The source asks for __CUDA_ARCH__, and has {len(branches)} versions. A tick needs all of "
        f"them.{shown}"
    )


def _card(architecture: int) -> str:
    return f"compute capability {architecture // 10}.{architecture % 10}"


def data_is_to_blame(prepared: Prepared, report: Report) -> bool:
    """Whether data of our choosing is more than the kernel's types can hold, or indexes past an array."""
    kinds = {finding.kind for finding in report.findings}
    output = number_type(prepared.plan.buffer(prepared.inference.recognition.claim.answer.buffer).dtype)
    expected = np.array(report.expected, np.float64)
    too_large = bool(((expected > output.highest) | (expected < output.lowest)).any())
    wraps = "overflow" in kinds and not number_type(prepared.setup.dtype).is_float
    return (
        too_large
        or wraps
        or (bool(prepared.setup.reference) and any(kind.startswith("oob") for kind in kinds))
    )

"""The problem and the launch that a check settled on. No fix may pass because one of them drifted."""

from typing import Any

from ...core.geometry import show
from ...core.number_types import INPUT_TYPES
from ...core.settings import Source
from ...core.trace.answer import Cells
from ..checker.prepare import Prepared


def settled(prepared: Prepared) -> dict[str, Any]:
    """As keywords of `check`. Assumed shared bytes are left out, since they follow what the kernel fills."""
    setup, claim = prepared.setup, prepared.setup.claim
    found: dict[str, Any] = {"grid": show(setup.grid)}
    found |= {"dtype": setup.dtype} if setup.dtype in INPUT_TYPES else {}
    if source_of(prepared, "shared bytes") != "assumed":
        found["shared_bytes"] = setup.geometry.shared_bytes
    if claim and claim.problem and not setup.reference:
        found["op"] = claim.problem.name
        found |= {"per": claim.framing.per} if claim.framing.per in ("row", "column") else {}
        found |= {"result": result} if (result := result_of(prepared)) else {}
    return found


def source_of(prepared: Prepared, name: str) -> Source:
    setting = prepared.inference.settings.get(name)
    return setting.source if setting else "assumed"


def result_of(prepared: Prepared) -> str:
    """Where a single answer is read, as `result` spells it; empty for any other."""
    setup, claim = prepared.setup, prepared.setup.claim
    if setup.passes or setup.others or not claim or claim.answer.kind == "vector":
        return ""
    if claim.answer.kind == "partials":
        return "partials"
    if claim.answer.places != (Cells(claim.answer.buffer, 1),):
        return ""
    return "inplace" if claim.answer.buffer == setup.inputs[0].name else "first"

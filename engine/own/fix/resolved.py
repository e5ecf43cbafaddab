"""The problem and the launch that a check settled on. No fix may pass because one of them drifted."""

from typing import Any

from ...core.geometry import show
from ...core.settings import Source
from ..checker import call_table
from ..checker.prepare import Prepared


def settled(prepared: Prepared) -> dict[str, Any]:
    """As keywords of `check`. Assumed shared bytes are left out, since they follow what the kernel fills."""
    call = prepared.call
    found: dict[str, Any] = {"n": show(call.shape), "block": show(call.block), "grid": show(call.grid)}
    if source_of(prepared, "shared bytes") != "assumed":
        found["shared_bytes"] = call.geometry.shared_bytes
    return found | call_table.settled(prepared)


def source_of(prepared: Prepared, name: str) -> Source:
    is_unused = name == "shared bytes" and not prepared.survey.usage.dynamic_shared
    return "assumed" if is_unused else prepared.call.sources[name]

"""The problem and the launch that a check resolved. A fix must not pass because one of them changed."""

from typing import Any

from ...core.geometry import show
from ...core.settings import Source
from ..checker import call_table
from ..checker.prepare import Prepared


def resolved_settings(prepared: Prepared) -> dict[str, Any]:
    """The call as keywords of `check`. Assumed shared bytes are left out, since an edit may need more."""
    call = prepared.call
    found: dict[str, Any] = {"n": show(call.shape), "block": show(call.block), "grid": show(call.grid)}
    if source_of(prepared, "shared bytes") != "assumed":
        found["shared_bytes"] = call.geometry.shared_bytes
    return found | call_table.resolved_settings(prepared)


def source_of(prepared: Prepared, name: str) -> Source:
    is_unused = name == "shared bytes" and not prepared.survey.usage.dynamic_shared
    return "assumed" if is_unused else prepared.call.sources[name]

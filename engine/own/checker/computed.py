"""Adds to a check's trace what the kernel computed."""

from dataclasses import replace

from ...backends.model.computed import describe
from ...core.trace.data import Trace
from .prepare import Prepared


def with_description(prepared: Prepared, trace: Trace, seconds: float) -> Trace:
    """A long input is described at the shorter one that the search ran, and the sentence says so."""
    if trace.unfinished:
        return trace
    smaller = prepared.completed.smaller
    told = prepared.varied(smaller) if smaller else prepared
    found = describe(replace(told, call=replace(told.call, passes=None)).plan, told.call.scalars, seconds)
    if smaller:
        shape = " x ".join(f"{side:,}" for side in told.call.shape)
        return replace(trace, computes=f"On an input of {shape} values: {found.sentence}")
    return replace(trace, computes=found.sentence, formula=found.formula or "", any_data=found.any_data)

"""Adds to a check's trace what the kernel computed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...backends.model.computed import Description, describe
from ...core.errors import InputError
from ...core.trace.data import Trace
from ..search.search import cut_down
from .prepare import Prepared

_FEW_VALUES = 1 << 10
ANY_DATA = (
    "No address and no branch depends on the data. "
    "So what was checked about races and memory accesses holds for any data, at this launch."
)


def with_description(prepared: Prepared, trace: Trace, seconds: float) -> Trace:
    """A launch that is too large to describe is described on a shorter input, and the sentence says so."""
    if trace.unfinished:
        return trace
    for told in _ever_shorter(prepared):
        found = _description(told, seconds)
        if not found.is_too_large:
            break
    if told is not prepared:
        shape = " x ".join(f"{side:,}" for side in told.call.shape)
        return replace(trace, computes=f"On an input of {shape} values: {found.sentence}")
    return replace(trace, computes=found.sentence, formula=found.formula or "", any_data=found.any_data)


def _ever_shorter(prepared: Prepared) -> Iterator[Prepared]:
    completed = prepared.completed
    yield prepared.varied(completed.smaller) if completed.smaller else prepared
    if completed.can_be_resized and prepared.call.n > _FEW_VALUES:
        with suppress(InputError):
            shortest = completed.resized(cut_down(prepared.call.shape, _FEW_VALUES))
            if shortest.trial.survives and shortest.trial.misfit <= completed.trial.misfit:
                yield prepared.varied(shortest)


def _description(prepared: Prepared, seconds: float) -> Description:
    one_launch = replace(prepared, call=replace(prepared.call, passes=None))
    return describe(one_launch.plan, prepared.call.scalars, seconds)

"""A call as a table that shows where each value came from, and as the settings that repeat it."""

from collections.abc import Iterator
from typing import Any

from ...core.data.patterns import Pattern
from ...core.geometry import show
from ...core.number_types import INPUT_TYPES
from ...core.settings import Source
from ...core.trace.answer import Cells
from ..call.call import Argument
from .prepare import Prepared
from .report import CallRow

_MEANINGS = {
    "count": "the number of inputs",
    "vectors": "the number of vectors",
    "rows": "the number of rows",
    "columns": "the length of a row",
    "block": "the block size",
    "blocks": "the number of blocks",
    "bins": "the number of bins",
    "epsilon": "epsilon",
}


def call_rows(prepared: Prepared) -> Iterator[CallRow]:
    call, survey, purpose = prepared.call, prepared.survey, prepared.completed.purpose
    options, data, compiled = survey.options, call.arrays[call.data_name], survey.compiled
    scaled = ", scaled down" if survey.host and survey.host.shrunk and data.source == "read" else ""
    yield CallRow("n", show(call.shape), data.source, "n", f"the size of {data.name}{scaled}")
    yield CallRow("block", show(call.block), call.sources["block"], "block", "threads per block")
    yield CallRow("grid", show(call.grid), call.sources["grid"], "grid", "blocks")
    if survey.usage.dynamic_shared:
        nbytes = str(call.geometry.shared_bytes)
        yield CallRow(
            "shared bytes", nbytes, call.sources["shared bytes"], "shared_bytes", "dynamic shared memory"
        )
    for each in call.arguments:
        if each.is_array:
            yield _array_row(each, call.kernel.dialect.arrays_carry_shape or compiled.is_specialised)
        elif each.parameter.struct_bytes != 1:
            used = each.name in survey.usage.scalars or each.parameter.ndim
            about = _MEANINGS.get(each.role, "") if used else "not used"
            yield CallRow(each.name, _number(each.value), each.source, "args", about)
    host_constants = {**(survey.host.constants if survey.host else {}), **compiled.read}
    chosen = {**compiled.assumed, **compiled.follows_block, **compiled.follows_n}
    for name, value in {**chosen, **host_constants, **options.args}.items():
        if name in chosen or name in compiled.constants:
            source: Source = (
                "given" if name in options.args else "read" if name in host_constants else "assumed"
            )
            yield CallRow(name, value, source, "args", "a constant")
    if options.expect:
        yield CallRow("expect", options.expect, "given", "expect", "the expected output")
    elif call.problem and not call.reference:
        how = {
            "run": "what it computes",
            "name": "what its name says",
            "arithmetic": "what it seems meant to be",
        }
        yield CallRow(
            "op", call.problem.name, "given" if options.op else "assumed", "op", how.get(purpose.basis, "")
        )
    if call.inputs:
        name = call.data.name if isinstance(call.data, Pattern) else "own numbers"
        yield CallRow("data", name, "given" if options.data_was_given else "assumed", "data")


def _array_row(array: Argument, has_own_type: bool) -> CallRow:
    dtype, start = array.parameter.dtype, ""
    if array.start_source and array.value is not None:
        start = f"={_number(array.value)}"
    value = f"{array.role}{f':{dtype}' if has_own_type else ''}[{show(array.shape)}]{start}"
    about = f"the same array as {array.same_as}" if array.same_as else "" if has_own_type else dtype
    return CallRow(array.name, value, array.source, "args", about)


def _number(value: float | None) -> str:
    return repr(value or 0).removesuffix(".0") if isinstance(value, int) else repr(float(value or 0))


def sources(prepared: Prepared) -> dict[str, Source]:
    call, options = prepared.call, prepared.survey.options
    found = {row.name: row.source for row in call_rows(prepared) if row.about != "not used"}
    found |= {f"{each.name}'s start": each.start_source for each in call.arrays.values() if each.start_source}
    if call.problem and call.problem.takes_epsilon:
        found["epsilon"] = "assumed" if options.epsilon is None else "given"
    return found | ({"op": "given"} if options.op or options.reference or options.expect else {})


def resolved_settings(prepared: Prepared) -> dict[str, Any]:
    """The problem and where its answer lies, as keywords of `check`."""
    call, claim = prepared.call, prepared.call.claim
    found: dict[str, Any] = {"dtype": call.dtype} if call.dtype in INPUT_TYPES and call.inputs else {}
    if claim and claim.problem and not (call.reference or call.expect or claim.is_variant):
        found["op"] = claim.problem.name
        found |= {"per": claim.framing.per} if claim.framing.per in ("row", "column") else {}
        found |= {"result": result} if (result := result_of(prepared)) else {}
        found |= {"epsilon": claim.framing.epsilon} if claim.problem.takes_epsilon else {}
    return found


def result_of(prepared: Prepared) -> str:
    """Where a single answer is read, as `result` spells it; empty for any other."""
    call, claim = prepared.call, prepared.call.claim
    if call.passes or call.others or not claim or claim.answer.kind == "vector":
        return ""
    if claim.answer.kind == "partials":
        return "partials"
    if claim.answer.places != (Cells(claim.answer.buffer, 1),):
        return ""
    return "inplace" if claim.answer.buffer == call.data_name else "first"


def repeating(prepared: Prepared, is_decided: bool) -> dict[str, Any]:
    """Keywords of `check` that repeat the call with nothing assumed.

    An open question stays open: unless the verdict `is_decided`, they do not name an operation or the data.
    """
    call, options = prepared.call, prepared.survey.options
    found: dict[str, Any] = {"kernel": options.kernel, "passes": options.passes, "args": {}}
    for row in call_rows(prepared):
        if row.setting == "args":
            found["args"][row.name] = row.value
        elif row.setting != "op" and (row.setting != "data" or is_decided or options.data_was_given):
            found[row.setting] = row.value
    found |= resolved_settings(prepared) if is_decided else {}
    found |= {
        name: value
        for name in ("op", "per", "result", "dtype", "epsilon")
        if (value := getattr(options, name))
    }
    if not isinstance(call.data, Pattern):
        del found["data"]
    elif call.data.seed and "data" in found:
        found["seed"] = call.data.seed
    return {name: value for name, value in found.items() if value is not None}

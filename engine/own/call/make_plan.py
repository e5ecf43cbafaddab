"""The buffers and launches of a call."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, cast

import numpy as np

from ...compiler import limits
from ...core.data.patterns import Pattern
from ...core.errors import InputError, LimitError
from ...core.expression import evaluate
from ...core.geometry import Geometry, dim3, show
from ...core.number_types import number_type
from ...core.plan import Answer, Arg, ArrayArg, Buffer, Launch, Plan, ScalarArg, StructArg
from ...core.problems.reference import Number
from ...core.problems.user_reference import NAME, Function, problem_of
from ...core.wording import Message, Option
from .call import Argument, Call, size_of


def make_plan(call: Call, limited: bool = True) -> Plan:
    """Unless it is `limited`, the plan may be too large to run, and has no reference of the user's."""
    _require_launchable(call, limited)
    inputs = call.inputs
    rest = [
        each for each in call.arguments if each.parameter.ndim and each not in inputs and not each.same_as
    ]
    buffers = [_buffer(call, each) for each in (*inputs, *rest)]
    if limited and sum(buffer.nbytes for buffer in buffers) > limits.BUFFER_BYTES:
        raise LimitError(f"The arrays together are over the limit of {limits.BUFFER_BYTES >> 20:,} MB.")
    passed = {
        each.name: ArrayArg(each.same_as or each.name) for each in call.arguments if each.parameter.ndim
    }
    if (claim := call.claim) is None:
        return Plan("", tuple(buffers), (_launch(call, passed, call.scalars, call.geometry),), None, None)

    answer, problem, left = claim.answer, claim.problem, claim.answer.places[0]
    partials = ArrayArg(left.buffer, (left.count,), left.start) if left.step == 1 else None
    launches = [_launch(call, passed, call.scalars, call.geometry, partials)]
    if call.passes:
        answer = _relaunch(call, next(b for b in buffers if b.name == left.buffer), buffers, launches)
    if limited and (function := reference_of(call)):
        values = {buffer.name: buffer.values() for buffer in buffers[: len(inputs)]}
        problem = problem_of(function, [values[e.same_as or e.name] for e in call.named("input")], problem)
    return Plan(
        call.kernel.name,
        tuple(buffers),
        tuple(launches),
        problem,
        answer,
        _settings(call),
        framing=claim.framing,
        other_results=tuple(cells for other in call.others for cells in other.answer.places),
        audit_lost_work=call.audits_lost_work and not call.is_compared,
        kept=tuple(dict.fromkeys((*call.written, *(cells.buffer for cells in answer.places)))),
    )


def reference_of(call: Call) -> Function | None:
    """What the user expects, as a function of the inputs in the order of the kernel's parameters."""
    if not call.expect:
        return call.reference
    names = [each.name for each in call.named("input")]
    return lambda *inputs: evaluate(call.expect, {**call.scalars, **dict(zip(names, inputs, strict=True))})


def _require_launchable(call: Call, limited: bool) -> None:
    blocks, threads = call.geometry.blocks, call.geometry.threads
    if limited and blocks * threads > limits.THREADS:
        raise LimitError(
            f"This launch has {blocks * threads:,} threads; the limit is {limits.THREADS:,}. "
            "A fault shows just as well in a smaller grid."
        )
    bounds = re.search(r"\.maxntid\s+(\d+)", call.kernel.ptx)
    if bounds and threads > int(bounds[1]):
        raise InputError(
            f"The kernel's __launch_bounds__ allow {bounds[1]} threads per block. A launch with "
            f"{threads} fails, and the kernel never runs."
        )


def _relaunch(call: Call, holder: Buffer, buffers: list[Buffer], launches: list[Launch]) -> Answer:
    """Adds the passes that reduce the partial results, each with as many inputs per block as the first."""
    inputs = call.inputs
    if (
        len(inputs) != 1
        or inputs[0].parameter.ndim > 1
        or inputs[0].parameter.width > 1
        or holder.dtype != call.dtype
    ):
        needs = " feeds the kernel its own results, so it needs one 1-D input of the same type as its output."
        raise InputError(Message(Option("passes"), needs, " Use ", Option("result", "partials"), " instead."))
    first, arrays = inputs[0], {buffer.name: ArrayArg(buffer.name) for buffer in buffers}
    count, source = call.geometry.blocks, holder.name
    while count > 1:
        blocks, target = math.ceil(count / max(call.span, 2)), source
        if call.passes == "separate" and holder.name != first.name:
            target = f"{holder.name} (pass {len(launches)})"
            buffers.append(replace(holder, name=target, shape=(blocks,)))
        results, geometry = ArrayArg(target, (blocks,)), replace(call.geometry, grid=dim3(blocks))
        passed = arrays | {holder.name: results} | {first.name: ArrayArg(source, (count,))}
        sizes = {e.name: size for e in call.arguments if (size := size_of(e.role, (count,), geometry))}
        launches.append(_launch(call, passed, call.scalars | sizes, geometry, results))
        count, source = blocks, target
    return Answer.at(source)


def _buffer(call: Call, array: Argument) -> Buffer:
    name, dtype = array.name, array.parameter.dtype
    role = cast(Any, array.role if array.is_array else "scratch")
    if array.contents is not None:
        return Buffer(name, dtype, array.shape, role, _cycled(array.contents, array.size))
    if role != "input" or array.value is not None:
        start, is_known = _fitting(array, array.value or 0), array.start_source in ("given", "read")
        return Buffer(name, dtype, array.shape or (1,), role, start, start_is_known=is_known)
    data = call.data if isinstance(call.data, Pattern) or array.size == call.data.size else Pattern("digits")
    if isinstance(data, Pattern):
        data = data if name == call.data_name or data.fits(dtype) else Pattern("digits", data.seed)
        data.require_fit(dtype)
        data = replace(data, seed=data.seed + call.named("input").index(array))
    counted = any(each.role in ("count", "rows", "columns", "vectors") for each in call.arguments)
    is_told = name == call.data_name and (counted or call.kernel.arrays_carry_shape)
    return Buffer(name, dtype, array.shape, "input", data, told=array.size if is_told else 0)


def _cycled(contents: Pattern | np.ndarray, size: int) -> Pattern | np.ndarray:
    return contents if isinstance(contents, Pattern) else np.resize(contents, size)


def _launch(
    call: Call,
    arrays: Mapping[str, ArrayArg],
    scalars: Mapping[str, Number],
    sizes: Geometry,
    partials: ArrayArg | None = None,
) -> Launch:
    def plain(each: Argument) -> ArrayArg | ScalarArg:
        if each.parameter.ndim:
            return arrays[each.name]
        return ScalarArg(_fitting(each, scalars[each.name]), each.parameter.dtype)

    args: list[Arg] = []
    for _, group in groupby(call.arguments, lambda each: each.parameter.position):
        fields = list(group)
        if size := fields[0].parameter.struct_bytes:
            args.append(StructArg(tuple((f.parameter.offset, plain(f)) for f in fields), size))
        else:
            args.append(plain(fields[0]))
    return Launch(
        sizes.grid, sizes.block, sizes.shared_bytes, call.kernel, tuple(args), partials, call.launch_line
    )


def _fitting(argument: Argument, value: Number) -> Number:
    """Infinity stands for an integer type's limit, so that `--arg out=-inf` suits every type."""
    number = number_type(argument.parameter.dtype)
    if number.is_float:
        with np.errstate(over="ignore"):
            return float(
                number.dtype.type(min(max(value, -1e308), 1e308) if isinstance(value, int) else value)
            )
    low, high = number.lowest, number.highest
    if value in (math.inf, -math.inf):
        return high if value > 0 else low
    if not low <= value <= high or value != int(value):
        raise InputError(f"{argument.name} is of type {number.name}, which cannot hold {value}.")
    return int(value)


def _settings(call: Call) -> dict[str, str | int]:
    def size(dimensions: tuple[int, ...]) -> str | int:
        return dimensions[0] if len(dimensions) == 1 else show(dimensions)

    settings: dict[str, str | int] = {
        "n": size(call.shape),
        "block": size(call.block),
        "grid": size(call.grid),
    }
    settings |= {"shared bytes": call.geometry.shared_bytes} if call.geometry.shared_bytes else {}
    op = NAME if call.reference or call.expect else call.problem.name if call.problem else "none"
    settings |= {"dtype": call.dtype, "op": op}
    settings |= {"per": call.claim.framing.per} if call.claim and call.claim.framing.per else {}
    settings["data"] = call.data.name if isinstance(call.data, Pattern) else "own numbers"
    return settings | ({"passes": call.passes} if call.passes else {})

"""The buffers and launches of a check."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, cast

import numpy as np

from ...core.errors import InputError, LimitError
from ...core.geometry import dim3, show
from ...core.number_types import number_type
from ...core.wording import Message, Option
from ...data.patterns import Pattern
from ...plan import Answer, Arg, ArrayArg, Buffer, Launch, Plan, ScalarArg, StructArg
from ...problems.reference import Number
from .. import limits
from ..infer.launch import Setup
from ..infer.roles import Role
from ..names import suggests


def make_plan(setup: Setup) -> Plan:
    blocks = math.prod(setup.grid)
    if blocks * setup.threads > limits.THREADS:
        raise LimitError(
            f"This launch has {blocks * setup.threads:,} threads; the limit is {limits.THREADS:,}. "
            "A fault shows just as well in a smaller grid."
        )
    bounds = re.search(r"\.maxntid\s+(\d+)", setup.kernel.ptx)
    if bounds and setup.threads > int(bounds[1]):
        raise InputError(
            f"The kernel's __launch_bounds__ allow {bounds[1]} threads a block. A launch with "
            f"{setup.threads} fails, and the kernel never runs."
        )
    buffers = [_buffer(setup, role) for role in setup.roles if role.parameter.ndim]
    if sum(buffer.nbytes for buffer in buffers) > limits.BUFFER_BYTES:
        raise LimitError(f"The arrays together are over the limit of {limits.BUFFER_BYTES >> 20:,} MB.")
    outputs = [] if setup.result == "inplace" else setup.named("output")
    holder = next(b for b in buffers if b.name == (outputs or setup.named("input"))[0].name)
    arrays = {buffer.name: ArrayArg(buffer.name) for buffer in buffers}
    count = 1 if setup.result in ("first", "inplace") else holder.size
    if setup.result == "partials" and (not outputs or outputs[0].parameter.length):
        count = min(blocks, holder.size)
    left = min(blocks, holder.size) if setup.passes else count
    launches = [_launch(setup, arrays, setup.n, setup.grid, ArrayArg(holder.name, (left,)))]
    answer = Answer.at(holder.name, "partials" if setup.result == "partials" else "value", count)
    if setup.passes:
        answer = _relaunch(setup, holder, buffers, launches)
    return Plan(setup.kernel.name, tuple(buffers), tuple(launches), setup.problem, answer, _settings(setup))


def _relaunch(setup: Setup, holder: Buffer, buffers: list[Buffer], launches: list[Launch]) -> Answer:
    """Adds the passes that reduce the partial results, each with as many inputs to a block as the first."""
    first, *others = setup.named("input")
    if others or first.parameter.ndim > 1 or first.parameter.width > 1 or holder.dtype != setup.dtype:
        raise InputError(
            Message(
                Option("passes"),
                " feeds the kernel its own results, so it needs one 1-D input of the same type as its "
                "output. Use ",
                Option("result", "partials"),
                " instead.",
            )
        )
    arrays = {buffer.name: ArrayArg(buffer.name) for buffer in buffers}
    count, source = math.prod(setup.grid), holder.name
    while count > 1:
        blocks, target = math.ceil(count / max(setup.span, 2)), source
        if setup.passes == "separate" and holder.name != first.name:
            target = f"{holder.name} (pass {len(launches)})"
            buffers.append(replace(holder, name=target, shape=(blocks,)))
        results = ArrayArg(target, (blocks,))
        passed = arrays | {holder.name: results} | {first.name: ArrayArg(source, (count,))}
        launches.append(_launch(setup, passed, count, (blocks,), results))
        count, source = blocks, target
    return Answer.at(source)


def _buffer(setup: Setup, role: Role) -> Buffer:
    parameter, blocks = role.parameter, math.prod(setup.grid)
    if role.role == "input":
        shape = setup.shape if parameter.ndim > 1 else (setup.n,)
        if len(shape) != parameter.ndim:
            shape = role.shape or (setup.shape[-1],) * parameter.ndim
        own = (
            setup.data
            if isinstance(setup.data, Pattern) or math.prod(shape) == setup.n
            else Pattern("digits")
        )
        data = own if role.value is None else _fitting(role, role.value)
        if isinstance(data, Pattern):
            data.require_fit(parameter.dtype)
            data = replace(data, seed=data.seed + setup.named("input").index(role))
        return Buffer(role.name, parameter.dtype, shape, "input", data)
    if role.role == "count":
        return Buffer(role.name, parameter.dtype, (1,), "scratch", setup.n)
    # The host's allocation is unknown: partial results get just their own cells, and all else ample room.
    exact = role.role == "output" and setup.result != "vector" and not setup.by_thread
    if parameter.ndim > 1:
        shape = (
            (*setup.grid, 1, 1)[: parameter.ndim][:: -1 if parameter.x_axis else 1] if exact else setup.shape
        )
        shape = (*shape, 1, 1)[: parameter.ndim]
    elif exact or suggests(role.name, "counter"):
        shape = (blocks * parameter.width,)
    else:
        shape = (max(setup.shape) if len(setup.shape) > 1 else max(setup.n, blocks * setup.threads),)
    # Spare cells are combined with the partial results, and so must not change them.
    spare = role.role == "output" and setup.by_thread and setup.result == "partials"
    start = setup.problem.identity() if spare and setup.problem else 0
    fill = _fitting(role, start if role.value is None else role.value)
    return Buffer(role.name, parameter.dtype, role.shape or shape, cast(Any, role.role), fill)


def _launch(
    setup: Setup, arrays: Mapping[str, ArrayArg], n: int, grid: tuple[int, ...], partials: ArrayArg
) -> Launch:
    values = {"count": n // setup.count_divisor, "block": setup.threads, "blocks": math.prod(grid),
              "rows": setup.shape[0], "columns": setup.shape[-1]}  # fmt: skip

    def plain(role: Role) -> ArrayArg | ScalarArg:
        if role.parameter.ndim:
            return arrays[role.name]
        return ScalarArg(_fitting(role, values.get(role.role, role.value or 0)), role.parameter.dtype)

    args: list[Arg] = []
    for _, group in groupby(setup.roles, lambda role: role.parameter.position):
        fields = list(group)
        size = fields[0].parameter.struct_bytes
        args.append(
            StructArg(tuple((f.parameter.offset, plain(f)) for f in fields), size)
            if size
            else plain(fields[0])
        )
    return Launch(
        dim3(grid), dim3(setup.block), setup.geometry.shared_bytes, setup.kernel, tuple(args), partials
    )


def _fitting(role: Role, value: Number) -> Number:
    """Infinity stands for an integer type's limit, so that `--arg out=-inf` suits every type."""
    number = number_type(role.parameter.dtype)
    if number.is_float:
        with np.errstate(over="ignore"):
            return float(
                number.dtype.type(min(max(value, -1e308), 1e308) if isinstance(value, int) else value)
            )
    low, high = number.lowest, number.highest
    if value in (math.inf, -math.inf):
        return high if value > 0 else low
    if not low <= value <= high or value != int(value):
        raise InputError(f"{role.name} is of type {number.name}, which cannot hold {value}.")
    return int(value)


def _settings(setup: Setup) -> dict[str, str | int]:
    def size(dimensions: tuple[int, ...]) -> str | int:
        return dimensions[0] if len(dimensions) == 1 else show(dimensions)

    settings: dict[str, str | int] = {
        "n": size(setup.shape),
        "block": size(setup.block),
        "grid": size(setup.grid),
    }
    settings |= {"shared bytes": setup.geometry.shared_bytes} if setup.geometry.shared_bytes else {}
    settings |= {"dtype": setup.dtype, "op": setup.op}
    settings["data"] = setup.data.name if isinstance(setup.data, Pattern) else "own numbers"
    return settings | ({"passes": setup.passes} if setup.passes else {})

"""The buffers and launches of a check."""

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
from ...core.geometry import Geometry, dim3, show
from ...core.number_types import number_type
from ...core.plan import Answer, Arg, ArrayArg, Buffer, Launch, Plan, ScalarArg, StructArg
from ...core.problems.reference import Number
from ...core.problems.user_reference import NAME, problem_of
from ...core.wording import Message, Option
from .setup import Role, Setup


def make_plan(setup: Setup) -> Plan:
    _require_launchable(setup)
    inputs = setup.inputs
    arrays = [*inputs, *(role for role in setup.arrays.values() if role not in inputs)]
    buffers = [_buffer(setup, role) for role in arrays]
    if sum(buffer.nbytes for buffer in buffers) > limits.BUFFER_BYTES:
        raise LimitError(f"The arrays together are over the limit of {limits.BUFFER_BYTES >> 20:,} MB.")
    passed = {buffer.name: ArrayArg(buffer.name) for buffer in buffers}
    if (claim := setup.claim) is None:
        return Plan("", tuple(buffers), (_launch(setup, passed, setup.n, setup.geometry, None),), None, None)

    answer, problem, left = claim.answer, claim.problem, claim.answer.places[0]
    partials = ArrayArg(left.buffer, (left.count,), left.start) if left.step == 1 else None
    launches = [_launch(setup, passed, setup.n, setup.geometry, partials)]
    if setup.passes:
        answer = _relaunch(setup, next(b for b in buffers if b.name == left.buffer), buffers, launches)
    if setup.reference:
        values = {buffer.name: buffer.values() for buffer in buffers[: len(inputs)]}
        problem = problem_of(setup.reference, setup.for_reference(values), problem)
    return Plan(
        setup.kernel.name,
        tuple(buffers),
        tuple(launches),
        problem,
        answer,
        _settings(setup),
        framing=claim.framing,
        other_results=tuple(cells for other in setup.others for cells in other.answer.places),
        kept=tuple(dict.fromkeys((*setup.written, *(cells.buffer for cells in answer.places)))),
    )


def _require_launchable(setup: Setup) -> None:
    blocks, threads = setup.geometry.blocks, setup.geometry.threads
    if blocks * threads > limits.THREADS:
        raise LimitError(
            f"This launch has {blocks * threads:,} threads; the limit is {limits.THREADS:,}. "
            "A fault shows just as well in a smaller grid."
        )
    bounds = re.search(r"\.maxntid\s+(\d+)", setup.kernel.ptx)
    if bounds and threads > int(bounds[1]):
        raise InputError(
            f"The kernel's __launch_bounds__ allow {bounds[1]} threads a block. A launch with "
            f"{threads} fails, and the kernel never runs."
        )


def _relaunch(setup: Setup, holder: Buffer, buffers: list[Buffer], launches: list[Launch]) -> Answer:
    """Adds the passes that reduce the partial results, each with as many inputs to a block as the first."""
    first, *others = setup.inputs
    if others or first.parameter.ndim > 1 or first.parameter.width > 1 or holder.dtype != setup.dtype:
        needs = " feeds the kernel its own results, so it needs one 1-D input of the same type as its output."
        raise InputError(Message(Option("passes"), needs, " Use ", Option("result", "partials"), " instead."))
    arrays = {buffer.name: ArrayArg(buffer.name) for buffer in buffers}
    count, source = setup.geometry.blocks, holder.name
    while count > 1:
        blocks, target = math.ceil(count / max(setup.span, 2)), source
        if setup.passes == "separate" and holder.name != first.name:
            target = f"{holder.name} (pass {len(launches)})"
            buffers.append(replace(holder, name=target, shape=(blocks,)))
        results = ArrayArg(target, (blocks,))
        passed = arrays | {holder.name: results} | {first.name: ArrayArg(source, (count,))}
        launches.append(_launch(setup, passed, count, replace(setup.geometry, grid=dim3(blocks)), results))
        count, source = blocks, target
    return Answer.at(source)


def _buffer(setup: Setup, role: Role) -> Buffer:
    name, parameter = role.name, role.parameter
    if role.role == "count":
        return Buffer(name, parameter.dtype, (1,), "scratch", setup.n)
    if role.role != "input":
        fill = _fitting(role, setup.starts.get(name, 0) if role.value is None else role.value)
        return Buffer(name, parameter.dtype, role.shape or setup.sizes[name], cast(Any, role.role), fill)
    shape = setup.shape if parameter.ndim > 1 else (setup.n,)
    if len(shape) != parameter.ndim:
        shape = (setup.shape[-1],) * parameter.ndim
    shape = role.shape or setup.sizes.get(name, shape)
    data = setup.data if isinstance(setup.data, Pattern) or math.prod(shape) == setup.n else Pattern("digits")
    if role.value is not None:
        return Buffer(name, parameter.dtype, shape, "input", _fitting(role, role.value))
    if isinstance(data, Pattern):
        data.require_fit(parameter.dtype)
        data = replace(data, seed=data.seed + setup.named("input").index(role))
    return Buffer(name, parameter.dtype, shape, "input", data)


def scalar_values(setup: Setup, n: int, geometry: Geometry) -> dict[str, Number]:
    """By parameter, for a launch on n inputs."""
    meant = {
        "count": n,
        "vectors": n // setup.inputs[0].parameter.width,
        "block": geometry.threads,
        "blocks": geometry.blocks,
        "rows": setup.n // setup.shape[-1],
        "columns": setup.shape[-1],
        "bins": setup.bins,
        "epsilon": setup.epsilon,
    }
    scalars = (role for role in setup.roles if not role.parameter.ndim)
    return {role.name: _fitting(role, meant.get(role.role, role.value or 0)) for role in scalars}


def _launch(
    setup: Setup, arrays: Mapping[str, ArrayArg], n: int, sizes: Geometry, partials: ArrayArg | None
) -> Launch:
    values = scalar_values(setup, n, sizes)

    def plain(role: Role) -> ArrayArg | ScalarArg:
        return (
            arrays[role.name] if role.parameter.ndim else ScalarArg(values[role.name], role.parameter.dtype)
        )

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
        sizes.grid, sizes.block, sizes.shared_bytes, setup.kernel, tuple(args), partials, setup.launch_line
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
    op = NAME if setup.reference else setup.problem.name if setup.problem else "none"
    settings |= {"dtype": setup.dtype, "op": op}
    settings |= {"per": setup.claim.framing.per} if setup.claim and setup.claim.framing.per else {}
    settings["data"] = setup.data.name if isinstance(setup.data, Pattern) else "own numbers"
    return settings | ({"passes": setup.passes} if setup.passes else {})

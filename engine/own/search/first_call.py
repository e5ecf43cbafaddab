"""The call that a proposal starts as, from what the user gave and what the host code says."""

import math
from dataclasses import replace

from ...compiler import limits
from ...compiler.arguments import number
from ...compiler.outline import Fill, HostLaunch, Parameter
from ...compiler.parameter_names import suggests
from ...core.data.patterns import Pattern
from ...core.errors import InputError
from ...core.geometry import Geometry, dim3
from ...core.number_types import number_type
from ...core.problems.framing import EPSILON
from ...core.settings import Source
from ..call.call import Argument, Call
from .proposal import Proposal
from .survey import Survey
from .usage import side_name

MOST_ROOM = 1 << 22


def first_call(survey: Survey, proposal: Proposal, host: HostLaunch | None) -> tuple[Call, frozenset[str]]:
    """With one cell in each flat array of open size, and with the arrays whose sizes are not open."""
    options = survey.options
    grid = options.grid or proposal.grid or (host and host.grid)
    shared = options.shared_bytes if options.shared_bytes is not None else host.shared_bytes if host else None
    if shared and shared > limits.SHARED_BYTES:
        raise InputError(
            f"This launch asks for {shared:,} shared bytes. No GPU gives more than {limits.SHARED_BYTES:,}.",
            host.line if host else None,
        )
    block_is_read = proposal.block_follows_sizes or (survey.host and survey.host.block)
    sources: dict[str, Source] = {
        "block": "given" if options.block else "read" if block_is_read else "assumed",
        "grid": "given" if options.grid else "read" if grid and not proposal.grid else "assumed",
        "shared bytes": "assumed" if shared is None else "read" if options.shared_bytes is None else "given",
    }
    ample = limits.SHARED_BYTES - survey.usage.static_shared if survey.usage.dynamic_shared else 0
    geometry = Geometry(dim3(grid or 1), dim3(proposal.block), ample if shared is None else shared)
    data = proposal.data or survey.data_candidates[0]
    arguments = [
        _array(each, survey, proposal, host, data)
        if each.name in survey.arrays
        else _scalar(each, survey, proposal, host)
        for each in survey.compiled.parameters
    ]
    bounded = frozenset(
        each.name
        for each in arguments
        if each.is_array and (each.source != "assumed" or fixed_sides(each.parameter, proposal).get(0))
    )
    line = host.line if host and sources["shared bytes"] == "read" else 0
    call = Call(
        survey.compiled.kernel, tuple(arguments), geometry, data, options.data, sources, line, options.passes
    )
    return call.with_grid(geometry.grid), bounded | proposal.shapes.keys()


def _scalar(parameter: Parameter, survey: Survey, proposal: Proposal, host: HostLaunch | None) -> Argument:
    name, text = parameter.name, survey.settings.get(parameter.name)
    role, value = proposal.roles.get(name, "value"), proposal.values.get(name)
    written = host.scalars.get(name, parameter.default) if host else parameter.default
    as_written = survey.host.scalars.get(name, parameter.default) if survey.host else parameter.default
    if text is not None and number(text) is not None:
        return Argument(parameter, "value", number(text), source="given")
    if value is not None and survey.host and name in survey.host.assumed:
        return Argument(parameter, role, value, source=proposal.source)
    if value is not None:
        follows = proposal.source if role in ("side", "count", "vectors") or text else "assumed"
        return Argument(parameter, role, value, source="read" if value == as_written else follows)
    is_float, epsilon = number_type(parameter.dtype).is_float, survey.options.epsilon
    if (
        is_float
        and (text == "epsilon" or suggests(name, "epsilon"))
        and (epsilon is not None or written is None)
    ):
        source: Source = "assumed" if epsilon is None else "given"
        return Argument(parameter, "epsilon", EPSILON if epsilon is None else epsilon, source=source)
    if written is not None:
        return Argument(parameter, "value", written, source="read")
    changes_nothing = 1 if is_float and not suggests(name, "addend") and name in survey.usage.scalars else 0
    return Argument(parameter, "value", changes_nothing)


def fixed_sides(parameter: Parameter, proposal: Proposal) -> dict[int, int]:
    sides = {axis: proposal.values.get(side_name(parameter.name, axis)) for axis in range(parameter.ndim)}
    return {axis: side for axis, side in sides.items() if side}


def _array(
    parameter: Parameter, survey: Survey, proposal: Proposal, host: HostLaunch | None, data: str
) -> Argument:
    name, use, given = parameter.name, survey.usage, survey.array_settings[parameter.name]
    sides, allocated = fixed_sides(parameter, proposal), survey.host_shape(name, host)
    source: Source = "given" if given.shape or (name == data and proposal.source == "given") else "assumed"
    shape = proposal.shapes.get(name)
    if not shape and allocated and all(allocated[axis] == side for axis, side in sides.items()):
        shape, source = allocated, "read"
    elif not shape:
        longest = max([*proposal.values.values(), *(s for each in proposal.shapes.values() for s in each), 1])
        free = max(parameter.ndim - len(sides), 1)
        ample = max(longest, 4 * math.prod(proposal.block)) if parameter.ndim > 1 else 1
        ample = min(ample, int((MOST_ROOM // math.prod(sides.values())) ** (1 / free)) or 1)
        shape = tuple(sides.get(axis, ample) for axis in range(parameter.ndim))
    is_input = name in survey.inputs or (name == data and (name in use.read or name not in use.written))
    role = given.role or ("input" if is_input else "output")
    same_as = next((group[0] for group in (host.aliases if host else ()) if name in group[1:]), "")
    array = Argument(parameter, role, given.fill, shape, source, same_as=same_as if name != data else "")
    fill = (host.fills.get(name) if host else None) or parameter.fill
    fill = fill or (Fill() if parameter.shape and role != "input" else None)  # a variable starts at zero
    if given.fill is not None:
        return replace(array, start_source="given")
    # Indices and lengths are no data: other values would send the kernel elsewhere.
    steers = name in use.indices or (name in use.steering and not number_type(parameter.dtype).is_float)
    if fill and name != data and (role != "input" or steers or fill is parameter.fill):
        if fill.constant is None:
            return replace(array, contents=fill.array(array.size, parameter.dtype), start_source="read")
        return replace(array, value=fill.start, start_source="read")
    if role == "input" and name != data and name in use.indices:
        return replace(array, contents=Pattern("arange"), start_source="assumed")
    return array

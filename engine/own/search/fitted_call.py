"""Gives a call the shapes that its trial run touched, and names the sizes that follow its data."""

from collections.abc import Iterator
from dataclasses import replace

from ...backends.model.probe import Probe
from ..call.call import Call, size_of
from .first_call import fixed_sides
from .proposal import Proposal
from .shapes import laid_out, rounded_up, touched_box
from .survey import Survey


def _pitches(call: Call, survey: Survey, name: str) -> list[int]:
    """The values of the scalars that this array's addresses are made of, in the order of the parameters."""
    pitches = survey.usage.pitches[name]
    return [
        int(e.value or 0) for e in call.arguments if e.name in pitches and e.role not in ("block", "blocks")
    ]


def with_touched_shapes(
    call: Call, survey: Survey, proposal: Proposal, run: Probe, bounded: frozenset[str]
) -> Call:
    sizes = [v for n, v in proposal.values.items() if proposal.roles.get(n) not in ("block", "blocks")]
    sizes += [side for shape in proposal.shapes.values() for side in shape]
    shapes = {}
    for name, array in call.arrays.items():
        footprint, pitches = run.arrays[array.same_as or name], _pitches(call, survey, name)
        reach = min(max(footprint.reach, array.parameter.width), array.size)
        if array.parameter.ndim > 1:
            fixed = (
                dict(enumerate(array.shape))
                if array.source != "assumed"
                else fixed_sides(array.parameter, proposal)
            )
            shapes[name] = touched_box(footprint, array.shape, fixed, sizes) if run.finished else array.shape
            continue
        size = array.size
        if name not in bounded and (run.finished or array.role == "input"):
            size = (
                rounded_up(reach, sizes, pitches)
                if footprint.reach or not sizes or array.role != "input"
                else max(sizes)
            )
            size = size if run.finished else max(size, *sizes, 1)
        elif array.source == "read" and survey.compiled.is_specialised and len(array.shape) > 1:
            pass  # a tensor with rows is meant as a whole
        elif array.source == "read" and array.role == "input" and run.finished and not footprint.strays:
            # An allocation may be larger than the input that the kernel is told of.
            meant = rounded_up(reach, sizes, pitches)
            size = min(meant, size) if footprint.reach and (meant in sizes or pitches) else size
        if call.kernel.arrays_carry_shape or (size == array.size and len(array.shape) > 1):
            shapes[name] = array.shape if size == array.size else (size,)
        else:
            shapes[name] = laid_out(size, sizes if array.source != "given" and reach == size else (), pitches)
    call = call.with_shapes(shapes)
    inputs = [
        name for name in survey.data_candidates if name in run.arrays and not survey.holds_indices(name)
    ]
    if not proposal.data and inputs:
        data = max(
            inputs,
            key=lambda name: (
                run.arrays[name].needs_start,
                call.arrays[name].role == "input",
                not survey.is_control(name),
                call.arrays[name].size,
            ),
        )
        call = replace(call, data_name=data)
    return call


def with_roles(call: Call, survey: Survey, proposal: Proposal) -> Call:
    """Names the sizes that follow the data, and gives each unused one a side that no other has."""
    shape, pitches = call.shape, survey.usage.pitches[call.data_name]
    spare = _spare_sides(call, proposal)
    for each in call.arguments:
        if each.is_array or each.name not in survey.sizes or each.role in ("block", "blocks", "bins"):
            continue
        value, source = each.value, each.source
        if each.name not in proposal.values and source == "assumed":
            value, source = next(spare, 0), proposal.source
        likely = ("columns", "rows") if each.name in pitches or not pitches else ("rows", "columns")
        roles = ("count", "vectors") if len(shape) == 1 else (*likely, "count")
        width = call.arrays[call.data_name].parameter.width
        fitting = (role for role in roles if size_of(role, shape, call.geometry, width) == value)
        role = (
            survey.settings[each.name]
            if each.name in proposal.roles and each.name in survey.settings
            else None
        )
        own = each.role == "own" and proposal.source == "given"
        call = call.with_argument(
            each.name, value=value, source=source, role=role or ("value" if own else next(fitting, "value"))
        )
    return call


def _spare_sides(call: Call, proposal: Proposal) -> Iterator[int]:
    sides = [
        *call.shape,
        *(side for each in call.arrays.values() if len(each.shape) > 1 for side in each.shape),
    ]
    return (side for side in dict.fromkeys(sides) if side not in proposal.values.values())

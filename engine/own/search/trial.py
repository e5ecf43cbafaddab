"""Runs one proposal, to find the grid and the sizes that go with it, and to see how well it fits.

Nothing that goes wrong in a trial is held against the kernel.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...backends import model
from ...backends.model.probe import NEVER, Probe, probe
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
from ..call.call import Argument, Call, size_of
from ..call.make_plan import make_plan
from .grid import covering_grid
from .proposal import Proposal
from .refusals import require_data
from .shapes import cropped, laid_out, rounded_up, touched_box
from .survey import Survey
from .usage import side_name

_SAMPLE_WORK = 1 << 24
_SAMPLE_ROOM = 1 << 15
MOST_INSTRUCTIONS = 1 << 24
"""Over all threads, in a launch whose sizes are ours to choose."""
_MOST_ROOM = 1 << 22
_FAR = 3
_A_MOMENT = 0.05


class TooMuchWork(Exception):
    pass


class Runner:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def run(
        self,
        call: Call,
        work: int | None = None,
        sample: np.ndarray | None = None,
        fences: Mapping[str, int] | None = None,
    ) -> Probe:
        bare = replace(call, claim=None, others=(), passes=None, reference=None, expect="")
        too_large = sample is None and call.n > model.MAX_ELEMENTS
        found = probe(make_plan(bare), _A_MOMENT if too_large else self.seconds, work, sample, fences)
        if found.out_of_time and work is None:  # so that a long loop costs the limit once, not once per trial
            self.seconds = _A_MOMENT
        return found

    def sample(
        self,
        call: Call,
        blocks: np.ndarray,
        fences: Mapping[str, int] | None = None,
        work: int = _SAMPLE_WORK,
    ) -> Probe:
        """Accesses outside an array are noted too, so a pointer needs only some room for this."""
        pointers = () if call.kernel.arrays_carry_shape else call.arrays
        call = call.with_shapes(dict.fromkeys(pointers, (_SAMPLE_ROOM,)))
        data = call.data if isinstance(call.data, Pattern) else Pattern("digits")
        return self.run(replace(call, data=data), work, blocks, fences)


@dataclass(frozen=True, eq=False)
class Trial:
    survey: Survey
    proposal: Proposal
    host: HostLaunch | None
    """Worked out for the proposal's sizes."""
    call: Call
    """Complete, but for what the kernel should compute."""
    run: Probe
    bounded: frozenset[str]
    """The arrays whose sizes did not come from this run."""

    @cached_property
    def written(self) -> tuple[str, ...]:
        static = () if self.run.finished else self.survey.usage.written
        arrays = self.run.arrays
        return tuple(n for n in self.call.arrays if n in arrays and (arrays[n].written.any() or n in static))

    @cached_property
    def strays(self) -> bool:
        arrays = self.run.arrays.items()
        return self.run.strays_elsewhere or any(
            a.before_start or (a.strays and n in self.bounded) for n, a in arrays
        )

    @cached_property
    def misfit(self) -> float:
        """From 0: the share of the bounded arrays that is left alone, and how far it runs beyond them."""
        total = 1.0 if self._has_other_rows else 0.0
        for name in {self.call.data_name, *self.proposal.shapes}:
            array, size = self.run.arrays[self.call.arrays[name].same_as or name], self.call.arrays[name].size
            used = array.read if array.read.any() else array.written
            total += 1 - min(int(used.sum()) / size, 1)
            total += min(max(array.reach - size - self.call.span, 0) / size, 4)
        return total

    @property
    def _has_other_rows(self) -> bool:
        """Whether it steps through a given table by rows of another length than the table has."""
        shape, call = self.proposal.shapes.get(self.call.data_name, ()), self.call
        pitches = {v for name, v in call.scalars.items() if name in self.survey.usage.pitches[call.data_name]}
        row_lengths = {math.prod(shape[axis:]) for axis in range(len(shape))} | set(shape[1:])
        return len(shape) > 1 and bool(pitches) and not pitches & row_lengths

    @property
    def alone(self) -> bool:
        """Whether sizes of our choosing leave it one block, which would hide a race between blocks."""
        ours = (
            self.call.sources["grid"] == "assumed"
            and self.call.arrays[self.call.data_name].source == "assumed"
        )
        return ours and bool(self.survey.usage.block_axes) and self.call.geometry.blocks == 1

    @property
    def reads_all(self) -> bool:
        return self.run.finished and self.misfit < 0.05

    @property
    def survives(self) -> bool:
        """Whether it ends, stays inside its arrays, reads its input and writes something."""
        return self.fit[:4] == (False, False, 0, False)

    @cached_property
    def fit(self) -> tuple[bool, bool, float, bool, bool, bool]:
        """The lower, the better."""
        use, call = self.survey.usage, self.call
        idle = any(name not in self.written for name in use.written & call.arrays.keys())
        nothing = bool(use.written) and not self.written
        return not self.run.finished, nothing, round(self.misfit, 1), self.strays, self.alone, idle


@dataclass(frozen=True)
class Demands:
    """What a proposal's first blocks must show for it to be run in full."""

    near_arrays: bool = False
    """No access lies many times an array's size beyond it."""
    inside_shared: bool = False
    inside_global: bool = False
    most_instructions: int | None = None
    """For the whole launch. None where no trial is worth comparing with."""


def try_out(
    survey: Survey, proposal: Proposal, runner: Runner, demands: Demands | None = None, limited: bool = True
) -> Trial | None:
    """None for a proposal that is no reading of the kernel, or that falls short of the `demands`.

    If `limited`, sizes that the user did not give may not make much work.
    """
    demands = demands or Demands()
    if proposal.data in proposal.shapes:
        following = survey.sizes_from_shape(proposal.data, proposal.shapes[proposal.data], proposal.block)
        proposal = replace(proposal, values={**proposal.values, **following})
    scalars = {name: value for name, value in proposal.values.items() if proposal.roles.get(name) != "blocks"}
    data = {proposal.data: proposal.shapes[proposal.data]} if proposal.data in proposal.shapes else {}
    host = survey.host_at(scalars, data, proposal.block)
    survey = survey.for_launch(host, proposal.block)
    call, bounded = _first_call(survey, proposal, host)
    require_data(call, survey.options)
    is_ours = limited and proposal.source != "given" and not proposal.shapes
    most = MOST_INSTRUCTIONS if is_ours else demands.most_instructions
    room = {name: _FAR * call.arrays[name].size + 4 * call.geometry.threads for name in bounded}
    fences = room if demands.near_arrays else {}
    blocks = np.array([[0, 0, 0], [1, 0, 0]] if "x" in survey.usage.block_axes else [[0, 0, 0]])
    work = 2 * _SAMPLE_WORK if survey.host and survey.host.shapes else _SAMPLE_WORK
    first = runner.sample(call, blocks, fences, work)
    if _falls_short(call, bounded, first, demands) or _takes_table_for_row(call, proposal, survey, first):
        return None
    if is_ours and first.out_of_work and survey.sizes:
        raise TooMuchWork
    if call.sources["grid"] == "assumed" and not proposal.grid:
        sizes = {name: call.arrays[name].size for name in bounded}
        call = call.with_grid(covering_grid(call, survey.usage, sizes, runner.sample))
    if most and first.instructions // len(blocks) * call.geometry.blocks > most:
        raise TooMuchWork
    call, run = _with_room(call, bounded, runner, 8 * MOST_INSTRUCTIONS if is_ours else None, fences)
    if any(each.reach > each.fence for each in run.arrays.values()):
        return None
    if run.out_of_work and first.finished:
        raise TooMuchWork
    if call.sources["shared bytes"] == "assumed":
        needed = min(run.shared_needed, call.geometry.shared_bytes)
        call = replace(call, geometry=replace(call.geometry, shared_bytes=needed))
    roomy, call = call, _with_roles(_with_shapes(call, survey, proposal, run, bounded), survey, proposal)
    for name, array in call.arrays.items():
        if array.parameter.ndim > 1 and name in run.arrays:
            run.arrays[name] = cropped(run.arrays[name], roomy.arrays[name].shape, array.shape)
    return Trial(survey, proposal, host, call, run, bounded)


def _falls_short(call: Call, bounded: frozenset[str], first: Probe, demands: Demands) -> bool:
    if any(each.reach > each.fence for each in first.arrays.values()):
        return True
    if demands.inside_shared and first.strays_elsewhere:
        return True
    # The second block of the sample may lie beyond the grid, so only the first is asked.
    spans = {name: first.spans[name][:, 0].tolist() for name in bounded if name in first.spans}
    return demands.inside_global and any(
        lowest < 0 or highest >= call.arrays[name].size for name, (lowest, highest) in spans.items()
    )


def _takes_table_for_row(call: Call, proposal: Proposal, survey: Survey, first: Probe) -> bool:
    """Whether the first block reads all of a table, and the next goes on: then the count is a row's length.

    On one long row, a kernel that mixes its rows up would come out right.
    """
    flattened = len(call.shape) > 1 and call.shape[-1] < call.n and "count" in proposal.roles.values()
    one_block = call.sources["grid"] != "assumed" and call.geometry.blocks == 1
    if not flattened or one_block or survey.usage.reads_grid_size or "x" not in survey.usage.block_axes:
        return False
    lowest, highest = first.spans[call.data_name]
    return bool(((lowest != NEVER) & (highest - lowest >= call.n - 2)).all())


def _first_call(survey: Survey, proposal: Proposal, host: HostLaunch | None) -> tuple[Call, frozenset[str]]:
    """With one cell in each flat array of open size, and with the arrays whose sizes are not open."""
    options = survey.options
    grid = options.grid or proposal.grid or (host and host.grid)
    shared = options.shared_bytes if options.shared_bytes is not None else host.shared_bytes if host else None
    if shared and shared > limits.SHARED_BYTES:
        raise InputError(
            f"This launch asks for {shared:,} shared bytes. No GPU gives more than {limits.SHARED_BYTES:,}.",
            host.line if host else None,
        )
    sources: dict[str, Source] = {
        "block": "given" if options.block else "read" if survey.host and survey.host.block else "assumed",
        "grid": "given" if options.grid else "read" if grid and not proposal.grid else "assumed",
        "shared bytes": "assumed" if shared is None else "read" if options.shared_bytes is None else "given",
    }
    ample = limits.SHARED_BYTES - survey.usage.static_shared if survey.usage.dynamic_shared else 0
    geometry = Geometry(dim3(grid or 1), dim3(proposal.block), ample if shared is None else shared)
    data = proposal.data or survey.data_candidates[0]
    arguments = [
        _array(each, survey, proposal, host, data)
        if name in survey.arrays
        else _scalar(each, survey, proposal, host)
        for each in survey.compiled.parameters
        for name in [each.name]
    ]
    bounded = frozenset(
        each.name
        for each in arguments
        if each.is_array and (each.source != "assumed" or _fixed_sides(each.parameter, proposal).get(0))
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


def _fixed_sides(parameter: Parameter, proposal: Proposal) -> dict[int, int]:
    sides = {axis: proposal.values.get(side_name(parameter.name, axis)) for axis in range(parameter.ndim)}
    return {axis: side for axis, side in sides.items() if side}


def _array(
    parameter: Parameter, survey: Survey, proposal: Proposal, host: HostLaunch | None, data: str
) -> Argument:
    name, use, given = parameter.name, survey.usage, survey.array_settings[parameter.name]
    sides, allocated = _fixed_sides(parameter, proposal), survey.host_shape(name, host)
    source: Source = "given" if given.shape or (name == data and proposal.source == "given") else "assumed"
    shape = proposal.shapes.get(name)
    if not shape and allocated and all(allocated[axis] == side for axis, side in sides.items()):
        shape, source = allocated, "read"
    elif not shape:
        longest = max([*proposal.values.values(), *(s for each in proposal.shapes.values() for s in each), 1])
        free = max(parameter.ndim - len(sides), 1)
        ample = max(longest, 4 * math.prod(proposal.block)) if parameter.ndim > 1 else 1
        ample = min(ample, int((_MOST_ROOM // math.prod(sides.values())) ** (1 / free)) or 1)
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


def _with_room(
    call: Call, bounded: frozenset[str], runner: Runner, work: int | None, fences: Mapping[str, int]
) -> tuple[Call, Probe]:
    """Runs it with room for all that it touches in the flat arrays of open size."""
    flat = [name for name, each in call.arrays.items() if name not in bounded and len(each.shape) == 1]
    sizes = sorted(int(value) for value in call.scalars.values() if isinstance(value, int))
    guesses = call.n, call.geometry.blocks * call.geometry.threads, math.prod(sizes[-2:]), 256
    room = max(call.n, min(max(guesses), 1 << 17))
    call = call.with_shapes(dict.fromkeys(flat, (room,)))
    run = runner.run(call, work, fences=fences)
    for _ in range(2):
        reaches = {name: run.arrays[name].reach for name in flat if name in run.arrays}
        short = {
            name: (reach,) for name, reach in reaches.items() if call.arrays[name].size < reach <= _MOST_ROOM
        }
        if not short:
            break
        call = call.with_shapes(short)
        run = runner.run(call, work, fences=fences)
    return call, run


def _pitches(call: Call, survey: Survey, name: str) -> list[int]:
    """The values of the scalars that this array's addresses are made of, in the order of the parameters."""
    pitches = survey.usage.pitches[name]
    return [
        int(e.value or 0) for e in call.arguments if e.name in pitches and e.role not in ("block", "blocks")
    ]


def _with_shapes(call: Call, survey: Survey, proposal: Proposal, run: Probe, bounded: frozenset[str]) -> Call:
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
                else _fixed_sides(array.parameter, proposal)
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
        name for name in survey.data_candidates if name in run.arrays and name not in survey.usage.indices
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


def _with_roles(call: Call, survey: Survey, proposal: Proposal) -> Call:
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

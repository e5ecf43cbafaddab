"""Runs one proposal, to find the grid and the sizes that go with it, and to see how well it fits.

Nothing that goes wrong in a trial is held against the kernel.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...backends.model.probe import NEVER, Probe
from ...compiler.outline import HostLaunch
from ..call.call import Call
from .first_call import MOST_ROOM, first_call
from .fitted_call import with_roles, with_touched_shapes
from .grid import covering_grid
from .proposal import Proposal
from .refusals import require_data
from .runner import SAMPLE_WORK, Runner
from .shapes import cropped
from .survey import Survey

MOST_INSTRUCTIONS = 1 << 24
"""Over all threads, in a launch whose sizes are ours to choose."""
_FAR = 3


class TooMuchWork(Exception):
    pass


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
    if block := survey.block_at(scalars, data):
        proposal = replace(proposal, block=block, block_follows_sizes=True)
    host = survey.host_at(scalars, data, proposal.block)
    survey = survey.for_launch(host, proposal.block)
    call, bounded = first_call(survey, proposal, host)
    require_data(call, survey.options)
    is_ours = limited and proposal.source != "given" and not proposal.shapes
    most = MOST_INSTRUCTIONS if is_ours else demands.most_instructions
    room = {name: _FAR * call.arrays[name].size + 4 * call.geometry.threads for name in bounded}
    fences = room if demands.near_arrays else {}
    blocks = np.array([[0, 0, 0], [1, 0, 0]] if "x" in survey.usage.block_axes else [[0, 0, 0]])
    work = 2 * SAMPLE_WORK if survey.host and survey.host.shapes else SAMPLE_WORK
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
    roomy = call
    call = with_roles(with_touched_shapes(call, survey, proposal, run, bounded), survey, proposal)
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
            name: (reach,) for name, reach in reaches.items() if call.arrays[name].size < reach <= MOST_ROOM
        }
        if not short:
            break
        call = call.with_shapes(short)
        run = runner.run(call, work, fences=fences)
    return call, run

"""The kernel that is profiled: checked at a small size, and set up at the size that is asked about."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ...analysis.limits.card import h100
from ...analysis.limits.estimate import Estimate
from ...backends.estimate import estimate
from ...backends.gpu.launch import syncs_grid
from ...core.errors import InputError
from ...core.number_types import number_type
from ...core.plan import Plan
from ...core.problems.problem import Shape
from ...own.call.call import Call
from ...own.call.make_plan import make_plan
from ...own.checker.prepare import Prepared
from ...own.search.search import SEARCHED, cut_down
from ...own.search.survey import Survey
from .scaling import Sizes, on_grid, scaled

REALISTIC_N = 2**24
_REALISTIC_ROW = 1024
_SHORT_SIDE, _LONG_SIDE = 256, 8192
_ENOUGH_READ = 0.9
"""Of what the small call reads, in proportion. A sample is not exact."""


def filling_grid(threads: int) -> int:
    """The largest power of two of such blocks that an H100 runs all at once."""
    return 1 << (h100().multiprocessors * min(2048 // threads, 32)).bit_length() - 1


@dataclass(frozen=True, eq=False)
class ProfiledKernel:
    checked: Prepared
    covering: Call
    """At the full size, with a grid that covers the work even if the kernel does not loop."""
    call: Call

    @classmethod
    def of(cls, checked: Prepared, target: Sizes, grid: Shape | None = None) -> "ProfiledKernel":
        """With no grid given or read, a kernel that can loop gets one that fills the card."""
        first = None
        for prepared, sizes, longest_side in _ways_to_scale(checked, target):
            with suppress(InputError):
                subject = cls._launched(checked, scaled(prepared, sizes, longest_side), grid)
                if subject.works:
                    return subject
                first = first or subject
        return first or cls._launched(checked, scaled(checked, target, _SHORT_SIDE), grid)

    @classmethod
    def _launched(cls, checked: Prepared, covering: Call, grid: Shape | None) -> "ProfiledKernel":
        subject = cls(checked, covering, covering)
        if grid:
            return subject.with_grid(grid)
        if (hosts := _hosts_grid(checked, covering)) and (as_the_host := subject.with_grid(hosts)).works:
            return as_the_host
        usual = (
            (filling_grid(covering.geometry.threads), checked.call.geometry.blocks)
            if subject.may_loop
            else ()
        )
        fewer = (subject.with_grid((blocks,)) for blocks in usual if blocks < covering.geometry.blocks)
        return next((each for each in fewer if each.works), subject)

    @classmethod
    def as_written(cls, checked: Prepared, whole: Survey) -> "ProfiledKernel":
        """At the sizes of the host code. `whole` is its survey with nothing scaled down."""
        call, host = checked.call, whole.host
        assert host is not None
        shapes = {name: shape for name in call.arrays if (shape := whole.host_shape(name, host))}
        growth = math.ceil(math.prod(shapes[call.data_name]) / call.n)
        rest = {name: (each.shape[0] * growth, *each.shape[1:]) for name, each in call.arrays.items()}
        call = replace(call.with_shapes(rest | shapes), kernel=whole.compiled.kernel)
        for name in call.scalars.keys() & host.scalars.keys() - whole.options.args.keys():
            call = call.with_argument(name, value=host.scalars[name])
        if host.shared_bytes and whole.options.shared_bytes is None:
            call = replace(call, geometry=replace(call.geometry, shared_bytes=host.shared_bytes))
        call = call.with_grid(host.grid or (call.grid[0] * growth, *call.grid[1:]))
        subject = cls(checked, call, call)
        return subject.with_grid(whole.options.grid) if whole.options.grid else subject

    def with_grid(self, grid: Shape) -> "ProfiledKernel":
        return ProfiledKernel(self.checked, self.covering, on_grid(self.covering, grid))

    @property
    def may_loop(self) -> bool:
        """Whether it can tell how large its grid is, so that other grids may suit it too."""
        return self.checked.survey.usage.reads_grid_size and len(self.covering.grid) == 1

    @property
    def must_fit_the_card(self) -> bool:
        return syncs_grid(self.call.kernel)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.call, limited=False)

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.plan)

    @property
    def is_short_of_blocks(self) -> bool:
        """Whether a kernel that cannot loop would read more if it had all the blocks that cover its input."""
        if self.checked.survey.usage.reads_grid_size or self.call.grid == self.covering.grid:
            return False
        whole = estimate(make_plan(self.covering, limited=False))
        return _share_read(self.call, self.estimate) < (1 - 1e-10) * _share_read(self.covering, whole)

    @cached_property
    def works(self) -> bool:
        """Whether it stays inside its arrays, and reads as much of its input as the checked call did."""
        if self.is_short_of_blocks or self.estimate.strays:
            return False
        small = self.checked.call
        wanted = min(_share_read(small, estimate(make_plan(small, limited=False))), 1)
        return _share_read(self.call, self.estimate) >= _ENOUGH_READ * wanted


def _ways_to_scale(checked: Prepared, target: Sizes) -> Iterator[tuple[Prepared, Sizes, int]]:
    """The arguments of `scaled`, with the quickest and most faithful first."""
    readings = [checked]
    if checked.survey.host:  # Its allocations and its grid may be plain numbers, which follow no size.
        survey = replace(checked.survey, host=None, host_for=None)
        readings.append(checked.varied(checked.completed.again(survey)))
    is_table = len(target.shape) > 1
    two_blocks = 2 * (max(checked.call.block) if is_table else checked.call.span)
    short = max(1 << (two_blocks - 1).bit_length(), _SHORT_SIDE)
    for prepared in readings:
        if is_square(target.shape):  # one parameter may give all the sides
            yield prepared, replace(target, free=target.free | {target.shape[0]}), short
        yield prepared, target, short
    yield readings[-1], target, _LONG_SIDE if is_table else REALISTIC_N


def is_square(shape: Shape) -> bool:
    return len(shape) > 1 and len(set(shape)) == 1


def small_shape(shape: Shape) -> Shape:
    """A shape that the CPU model checks quickly, with the same ragged edges. A square stays square."""
    if math.prod(shape) <= SEARCHED or not is_square(shape):
        return cut_down(shape)
    unit = 64 if len(shape) == 2 else 16
    return (unit + (shape[0] - 1) % unit + 1,) * len(shape)


def _share_read(call: Call, estimated: Estimate) -> float:
    return estimated.bytes_used.get(call.data_name, 0) / (call.n * number_type(call.dtype).size)


def _hosts_grid(checked: Prepared, call: Call) -> Shape | None:
    if checked.call.sources["grid"] != "read":
        return None
    sizes = {name: value for name, value in call.scalars.items() if name in checked.completed.sizes}
    host = checked.survey.host_at(sizes, {call.data_name: call.shape}, call.block)
    return host.grid if host else None


def realistic_shapes(call: Call) -> Iterator[Shape]:
    """Shapes of about `REALISTIC_N` values. Rows keep their length, unless that was only assumed."""
    if is_square(call.shape):
        yield (round(REALISTIC_N ** (1 / len(call.shape))),) * len(call.shape)
    if len(call.shape) == 2 and call.arrays[call.data_name].source == "assumed":
        yield REALISTIC_N // _REALISTIC_ROW, _REALISTIC_ROW
    rest = call.shape[1:]
    yield max(REALISTIC_N // math.prod(rest), 1), *rest

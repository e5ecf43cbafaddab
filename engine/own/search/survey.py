"""A compiled kernel, and what the user and the host code say of its call."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...compiler import limits
from ...compiler.arguments import ArraySetting, number
from ...compiler.outline import Compiled, Given, HostLaunch, Parameter
from ...compiler.settings import CompileSettings
from ...core.errors import InputError
from ...core.expression import names_in
from ...core.geometry import WARP
from ...core.number_types import number_type
from ...core.problems.problem import Shape
from ...core.problems.reference import Number
from ..options import SCALAR_ROLES, Options
from .usage import Usage, side_name


@dataclass(frozen=True, eq=False)
class Survey:
    compiled: Compiled
    usage: Usage
    options: Options
    host: HostLaunch | None = None
    """As it is written, or scaled down if that is too large."""
    repairs: tuple[str, ...] = ()
    host_for: Callable[[Given], HostLaunch | None] | None = None
    """Works the host's launch out again for other sizes."""
    again: Callable[[Shape], "Survey"] | None = None
    """Compiles the kernel again for another block."""
    specialise: Callable[[CompileSettings, HostLaunch | None], tuple[Compiled, Usage]] | None = None
    """Compiles the kernel again for another launch."""
    replaced_sizes: Mapping[str, int] = field(default_factory=dict)
    """The host code's sizes that were too large for the model, and are assumed instead."""

    def for_launch(self, host: HostLaunch | None, block: Shape) -> "Survey":
        """With the code that this launch would run, for a kernel that is compiled for each launch."""
        if not (self.compiled.is_specialised and self.specialise):
            return self
        compiled, use = self.specialise(replace(self.options.for_compiler, block=block), host)
        return replace(self, compiled=replace(compiled, autotuning=self.compiled.autotuning), usage=use)

    def with_args(
        self,
        args: Mapping[str, str],
        scalars: Mapping[str, Number],
        shapes: Mapping[str, Shape],
        block: Shape,
    ) -> "Survey":
        """With other values for some constants, and with the launch that follows from them at these sizes."""
        survey = self.with_options(args={**self.options.args, **args})
        if not (self.host and self.host_for):
            return survey
        host = self.host_for(Given(scalars, shapes, block, self.options.dtype, survey.options.args))
        return replace(survey, host=host and replace(host, shrunk=self.host.shrunk))

    def sizes_from_shape(self, name: str, shape: Shape, block: Shape) -> dict[str, int]:
        """The scalars that the host code would work out from this shape of an array, such as its strides."""
        follows = self.host.follows_shapes - self.settings.keys() if self.host else frozenset()
        host = self.host_at({}, {name: shape}, block) if follows else None
        if not host or host.lengths.get(name) != math.prod(shape):
            return {}
        return {each: int(host.scalars[each]) for each in self.sizes if each in follows & host.scalars.keys()}

    def block_at(self, scalars: Mapping[str, int], shapes: Mapping[str, Shape]) -> Shape | None:
        """The block, if the host code works it out from sizes that were open, as in `<<<rows, columns>>>`."""
        is_open = self.host and not (self.host.block or self.options.block) and (scalars or shapes)
        if not is_open or self.compiled.follows_block or self.compiled.is_specialised:
            return None
        host = self._worked_out(scalars, shapes, None)
        most = self.compiled.max_threads or limits.BLOCK_THREADS
        return host.block if host and host.block and math.prod(host.block) <= most else None

    def without_host_sizes(self) -> "Survey":
        """With only the block, the types and the small numbers of the host's launch."""
        assert self.host is not None
        large = {n: int(v) for n, v in self.host.scalars.items() if n in self.sizes and v >= 2 * WARP}
        host = replace(
            self.host,
            grid=None,
            no_blocks=False,
            shared_bytes=0 if self.host.shared_bytes == 0 else None,
            scalars={name: value for name, value in self.host.scalars.items() if name not in large},
            shapes={},
            shrunk=(),
        )
        return replace(self, host=host, host_for=lambda given: host, replaced_sizes=large)

    def with_options(self, **changes: Any) -> "Survey":
        return replace(self, options=replace(self.options, **changes))

    @cached_property
    def settings(self) -> dict[str, str]:
        """`--arg` by parameter. A struct's field may go by its own name."""
        compiled, settings = self.compiled, {}
        names = [parameter.name for parameter in compiled.parameters]
        for name, text in self.options.args.items():
            matches = [name] if name in names else [each for each in names if each.endswith(f".{name}")]
            if len(matches) == 1:
                settings[matches[0]] = "count" if text == "n" else text
            elif name not in compiled.constants:
                raise InputError(
                    f"{compiled.kernel.name} has no parameter or constant {name!r} to set. "
                    f"Its parameters are {', '.join(names) or 'none'}."
                )
        return settings

    @cached_property
    def scalars(self) -> dict[str, Parameter]:
        """With the counts that are passed in an array of one cell, as `*n` or `n[0]`."""
        use, found = self.usage, {}
        for each in self.compiled.parameters:
            text, whole = self.settings.get(each.name), number_type(each.dtype).kind in ("signed", "unsigned")
            only_read = each.name in use.read - use.written and not use.indexed_by[each.name]
            bounds_others = each.name in use.steering and len(use.read) > 1
            is_count = whole and only_read and bounds_others and (text is None or number(text) is not None)
            if not each.ndim or is_count or text in SCALAR_ROLES:
                found[each.name] = each
                if text is not None and text not in SCALAR_ROLES and number(text) is None:
                    roles = ", ".join(SCALAR_ROLES)
                    raise InputError(f"{each.name} must be a number, or one of {roles}; not {text!r}.")
        return found

    @cached_property
    def arrays(self) -> dict[str, Parameter]:
        return {each.name: each for each in self.compiled.parameters if each.name not in self.scalars}

    @cached_property
    def array_settings(self) -> dict[str, ArraySetting]:
        given = self.settings
        return {n: ArraySetting.of(n, given[n]) if n in given else ArraySetting() for n in self.arrays}

    @cached_property
    def inputs(self) -> list[str]:
        """The arrays that are inputs for certain: those that it only reads, and those that the user names."""
        use, expected = self.usage, names_in(self.options.expect) if self.options.expect else ()
        return [
            name
            for name, given in self.array_settings.items()
            if given.role == "input"
            or (given.role is None and (name in use.read - use.written or name in expected))
        ]

    def is_control(self, array: str) -> bool:
        """Whether it holds whole numbers that say where the kernel goes, and are no part of its results."""
        return self.holds_indices(array) or (self._is_whole(array) and self.usage.only_steers(array))

    def holds_indices(self, array: str) -> bool:
        """Floats may choose a cell too, as in a histogram, but they are still data."""
        return self._is_whole(array) and array in self.usage.indices

    def _is_whole(self, array: str) -> bool:
        return not number_type(self.arrays[array].dtype).is_float

    @cached_property
    def data_candidates(self) -> list[str]:
        """The arrays that n may describe, the likeliest first."""
        use, given = self.usage, self.array_settings
        free = [name for name in self.arrays if given[name].role is None and name not in self.inputs]
        in_place = [name for name in free if name in use.read and name not in use.atomic]
        in_place = [name for name in in_place if not (self.inputs and use.is_counted_in(name))]
        found = [name for name in (*self.inputs, *in_place) if given[name].fill is None]
        found.sort(
            key=lambda name: (self.holds_indices(name), not use.indexed_by[name], self.is_control(name))
        )
        if not self.arrays:
            raise InputError(f"{self.compiled.kernel.name} has no array to work on.")
        # A compiler drops the loads of a kernel that stores nothing.
        return found or sorted(free or self.arrays, key=lambda name: not self.arrays[name].const)[:1]

    @cached_property
    def given_shapes(self) -> dict[str, Shape]:
        return {name: given.shape for name, given in self.array_settings.items() if given.shape}

    @cached_property
    def sizes(self) -> list[str]:
        """Whatever may be a size: whole numbers, bounds, and the arrays' sides that the kernel asks for."""
        whole = [
            name
            for name, each in self.scalars.items()
            if (number_type(each.dtype).kind in ("signed", "unsigned") and each.struct_bytes != 1)
            or name in self.usage.bounds
        ]
        sides = (side_name(name, axis) for name, each in self.arrays.items() for axis in range(each.ndim))
        return [*whole, *(side for side in sides if side in self.usage.steering)]

    def is_used(self, size: str) -> bool:
        return size in self.usage.scalars or size in self.usage.steering

    def host_shape(self, name: str, host: HostLaunch | None) -> Shape | None:
        """The shape of an array's allocation, or of its declaration."""
        each = self.arrays[name]
        shape = (host.shapes.get(name) if host else None) or each.shape
        if not shape or (self.compiled.kernel.arrays_carry_shape and len(shape) != each.ndim):
            return None
        return (*shape[:-1], shape[-1] * each.width)

    def host_at(
        self, values: Mapping[str, Number], shapes: Mapping[str, Shape], block: Shape
    ) -> HostLaunch | None:
        """The host code's launch, worked out for these sizes.

        What was meant for another block is left open.
        """
        host, threads = self.host, math.prod(block)
        if host is None:
            return None
        scalars = {name: value for name, value in values.items() if name in self.scalars}
        same = all(host.scalars.get(name) == value for name, value in scalars.items())
        same &= all(
            math.prod(self.host_shape(n, host) or ()) == math.prod(each) for n, each in shapes.items()
        )
        if not (same and math.prod(host.block or ()) == threads):
            host = self._worked_out(values, shapes, block)
        if host and host.block and math.prod(host.block) != threads:
            return replace(host, block=None, grid=None, shared_bytes=0 if host.shared_bytes == 0 else None)
        return host

    def _worked_out(
        self, values: Mapping[str, Number], shapes: Mapping[str, Shape], block: Shape | None
    ) -> HostLaunch | None:
        if not (self.host and self.host_for):
            return None
        scalars = {name: value for name, value in values.items() if name in self.scalars}
        elements = {n: (*s[:-1], max(s[-1] // self.arrays[n].width, 1)) for n, s in shapes.items()}
        constants = {**self.host.constants, **self.options.args}
        return self.host_for(Given(scalars, elements, block, self.options.dtype, constants))
